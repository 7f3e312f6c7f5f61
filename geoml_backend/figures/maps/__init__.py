"""Maps for papers and for the web."""
