"""Routes that the demo lacks, and validating versions of those that it has."""
