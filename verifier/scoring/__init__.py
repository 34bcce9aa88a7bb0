"""Scores findings against an answer key. Nothing that talks to a model may import this package."""
