"""A complete feature, which the tests add to the registry."""
