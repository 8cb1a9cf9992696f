"""Each question that an audit answers, from the five types to its tables."""
