"""Model endpoints, from the environment. Only the operator sets them."""
