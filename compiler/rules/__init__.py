"""The rules that a model must pass."""
