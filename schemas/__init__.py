"""JSON Schemas and their loader."""
