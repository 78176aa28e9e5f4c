"""What the votes have taught, and how it ranks a paragraph."""
