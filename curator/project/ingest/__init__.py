"""What comes into a book from files: its story, its images, and tables of scores and votes."""
