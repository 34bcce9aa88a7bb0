"""Deadlines for fixes: the board, one finding's clock, the deadline policy and models' proposals."""
