"""Answer keys and the experiment log."""
