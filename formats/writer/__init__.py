"""The artifact writer."""
