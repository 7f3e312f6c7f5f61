"""Where each sample was taken."""
