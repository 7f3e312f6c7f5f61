"""From the cells of a column to contents, limits and doubts."""
