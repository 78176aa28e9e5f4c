"""One reader for each kind of story file. Each gives a Manuscript, which `chapters` makes a Story."""
