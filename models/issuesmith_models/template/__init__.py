"""GIRT: instructions for issue templates, and the writer that follows them."""
