"""Argument parsing and progress for the `geoml` command."""
