"""The list of duplicates, and the page that shows what a merge would do."""
