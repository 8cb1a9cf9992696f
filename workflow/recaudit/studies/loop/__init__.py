"""The feedback loop: `rounds` runs it, `record` measures each round, and the rest make its tables."""
