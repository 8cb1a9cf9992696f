"""One file as columns of text. `part.Part` is what each format gives."""
