"""Diagrams and maps."""
