"""Dialogs. None blocks the event loop, and none does slow work on it."""
