"""Reads one table as people save it. `read.read_table` is the way in, and shows the steps in order."""
