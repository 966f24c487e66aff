"""The artifact writer."""

from .container import write_artifact as write_artifact
