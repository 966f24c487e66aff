"""Compares an artifact with the reference: structure, materials, vertices in every test pose, and frames."""
