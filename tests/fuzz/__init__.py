"""Fuzz targets for rigc's own parsers. docs/development.md says how to run them at length."""
