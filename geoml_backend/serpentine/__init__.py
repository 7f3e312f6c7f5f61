"""Serpentine classes and compositional clusters, after Ji et al."""
