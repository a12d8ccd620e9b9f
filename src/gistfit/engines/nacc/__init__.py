"""NACC: a word or a blank at every slot, decoded to a length."""
