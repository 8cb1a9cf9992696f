"""What a live system did: against another system, over time, and beside what its users chose by themselves."""
