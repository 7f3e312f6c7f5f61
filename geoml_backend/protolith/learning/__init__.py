"""The estimators of a protolith model, and their training."""
