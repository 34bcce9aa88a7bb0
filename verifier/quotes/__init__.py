"""Quotes as people write them: with notes, markers, line numbers and cuts, and often with no file."""
