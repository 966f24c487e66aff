"""Encoders, from a section's rows to its payload. See docs/codecs.md."""
