"""Extractors: rules that give records, and redaction by what they find."""
