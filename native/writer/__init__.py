"""Kernels of the artifact writer: the encoders of docs/codecs.md."""
