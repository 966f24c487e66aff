"""rigc.toml."""
