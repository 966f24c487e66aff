"""Kernels of --fit."""
