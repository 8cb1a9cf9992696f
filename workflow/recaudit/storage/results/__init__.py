"""Guards results/<name>/: no file of the user's is lost, and nothing outdated or damaged passes for a result."""
