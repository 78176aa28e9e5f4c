"""Pictures shown large: the loupe, comparisons and duels."""
