"""Patterns over kilometres: regions, hot spots and surfaces."""
