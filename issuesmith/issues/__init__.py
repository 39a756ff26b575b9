"""Issue analysis that all features share."""
