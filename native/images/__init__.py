"""Kernels that measure and prepare images for --textures."""
