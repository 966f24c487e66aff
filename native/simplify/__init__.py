"""The simplifier, for --simplify, --max-triangles and --lods."""
