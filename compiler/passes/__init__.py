"""Passes that complete, edit and order a valid model."""
