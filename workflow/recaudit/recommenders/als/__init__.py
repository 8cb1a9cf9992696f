"""Implicit-feedback ALS: the model, its solver, and the search for its settings."""
