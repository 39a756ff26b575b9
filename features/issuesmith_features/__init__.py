"""The bot's features, one subpackage each, and the framework that they plug into."""
