"""Builders and outside references that the tests share."""
