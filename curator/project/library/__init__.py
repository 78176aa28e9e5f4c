"""All of a book's images: finding them, and finding paragraphs for them."""
