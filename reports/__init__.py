"""The census, budgets and diffs, in every output format."""
