"""The training loop and run state that all recipes share."""
