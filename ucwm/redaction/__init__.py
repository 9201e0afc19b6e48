"""Redaction: running extractors and gates over every text in a value, and hiding what they find."""
