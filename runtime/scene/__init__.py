"""Worlds, presentations and checkpoints."""
