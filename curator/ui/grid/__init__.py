"""The grid of pictures: where tiles go, how they are painted, and what a click does."""
