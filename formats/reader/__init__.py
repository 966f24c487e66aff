"""The independent artifact reader. It shares records and constants with the writer, and no code."""

from .artifact import read_artifact as read_artifact
