"""Training the link scorer and the sentence picker of `compress`."""
