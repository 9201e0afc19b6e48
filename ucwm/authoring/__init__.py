"""The tools of whoever writes rules: checks, lints, examples, confirming, mutants and scaffolds."""
