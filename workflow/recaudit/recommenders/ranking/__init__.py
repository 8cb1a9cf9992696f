"""From scores to each user's k best items."""
