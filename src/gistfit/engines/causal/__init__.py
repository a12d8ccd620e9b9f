"""What the engines that run a language model share. Importing its modules loads torch."""
