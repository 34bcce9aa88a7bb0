"""How accurate each tool is: the scorecard, answer keys and experiments."""
