"""The analyses as Processing algorithms."""
