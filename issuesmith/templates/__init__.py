"""Issue template file formats: the data model, readers, writers and validation."""
