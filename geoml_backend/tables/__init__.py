"""Users' files to one standard frame, and results to files."""
