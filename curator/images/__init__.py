"""Image files: finding, decoding, thumbnails and likeness."""
