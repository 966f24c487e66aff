"""Kernels of the compiler and the artifact writer."""
