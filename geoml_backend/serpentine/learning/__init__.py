"""Training a classifier on labelled serpentine."""
