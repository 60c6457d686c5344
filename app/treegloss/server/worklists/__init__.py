"""What people do with a search's hits: go through them, count them, save the search, give them out."""
