"""The page that shows which files the runs examined."""
