"""The conformance set in golden/conformance, which the Python, JavaScript and C readers all run."""
