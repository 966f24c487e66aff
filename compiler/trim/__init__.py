"""--prune, --merge-draws and --prune-nodes: a model with less in it, and the same picture. See docs/pruning.md."""
