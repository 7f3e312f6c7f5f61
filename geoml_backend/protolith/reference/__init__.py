"""The fresh rocks that a model learns from, and the range that they span."""
