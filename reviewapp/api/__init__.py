"""The API under /api/v1. Each module's `router` is found by itself; `unknowns` is the shortest example."""
