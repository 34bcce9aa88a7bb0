"""Shows an exhibit: its highlighted lines and how its quote was checked."""
