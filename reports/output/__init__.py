"""A report in each output format, and the pieces that all outputs share."""
