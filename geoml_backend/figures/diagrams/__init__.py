"""One module for each kind of diagram."""
