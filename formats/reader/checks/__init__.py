"""Builds each part of a model from its decoded sections, and checks it."""
