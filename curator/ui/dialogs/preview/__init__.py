"""The printed pages, shown in the window."""
