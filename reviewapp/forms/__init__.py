"""Forms read what a browser sent. The rules are in the actions that they call."""
