"""Runtime tests: their probes, the runner that sends them, and the outcome that follows. See docs/probes.md."""
