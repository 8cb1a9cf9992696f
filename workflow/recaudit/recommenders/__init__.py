"""From a Dataset to Slates: a `Kind` is fitted to a `Model`, which a `System` serves from."""
