"""What each command does to an index or a file, as library calls."""
