"""Extractors: rules that give records, and the placeholders that redaction puts in their place."""
