"""Files of each format, opened as cells or layers."""
