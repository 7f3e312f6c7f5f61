"""Compositional clusters within each class."""
