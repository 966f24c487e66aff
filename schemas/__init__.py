"""JSON Schemas and their loader. Imports no other part of rigc."""

from .checking import Passed, check_document, load_document, load_schema, nearest, suggestion
from .documents import DocumentError, parse_document, read_document

__all__ = [
    "DocumentError",
    "Passed",
    "check_document",
    "load_document",
    "load_schema",
    "nearest",
    "parse_document",
    "read_document",
    "suggestion",
]
