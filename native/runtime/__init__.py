"""Kernels that pose a model."""
