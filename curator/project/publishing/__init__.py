"""What a book is published with: its details, its cover, and the drafting and review of its alt text."""
