"""The commands that a person gives: votes, marks and options."""
