"""Correcting estimates with fresh samples of the same suite."""
