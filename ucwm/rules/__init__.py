"""A rule is a CozoScript file and its English translation. This finds, pairs, checks and links them."""
