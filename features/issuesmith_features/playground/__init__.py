"""The web playground's job, which runs the other features' pipelines on pasted input."""
