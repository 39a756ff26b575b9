"""GIRT: the instruction data, the recipe and the evaluation of the template model."""
