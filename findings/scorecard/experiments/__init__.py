"""The experiment log: a hypothesis, the runs that test it, and what a person concluded."""
