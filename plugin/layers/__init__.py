"""Layers to files for the backend, and its files to styled layers."""
