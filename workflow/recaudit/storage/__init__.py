"""Files on disk. Users keep `tables`, `recommendations` and `factors`; a `bundle` is what jobs hand each other."""
