"""One round of lists: who is shown how much, beside the mirror lists, and which users bear it."""
