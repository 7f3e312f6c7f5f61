"""Pooling and interpolating mobilities."""
