"""What simulated users take, of what they are shown."""
