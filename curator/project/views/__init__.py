"""A snapshot as the window and the reports show it."""
