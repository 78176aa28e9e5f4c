"""Curator: choose a book's illustrations among thousands of generated images."""

__version__ = "0.1.0"
