"""What the rows of each kind of table mean. Where that is open, these modules ask."""
