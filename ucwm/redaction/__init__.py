"""Redaction: a job on top of the extractors and the gates."""
