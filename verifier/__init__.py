"""Proof that an artifact looks like its source: a renderer, a reference evaluator and comparisons."""
