"""Decoders, from a section's payload to its rows. See docs/codecs.md."""
