"""A fake GitHub on a loopback port, with only the routes and events that the demo uses."""
