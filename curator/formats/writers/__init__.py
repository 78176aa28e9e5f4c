"""One writer for each form of the finished book."""
