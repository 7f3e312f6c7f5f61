"""Finding the samples among a file's titles, notes and other rows."""
