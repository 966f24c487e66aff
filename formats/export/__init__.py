"""Artifacts back to glTF."""
