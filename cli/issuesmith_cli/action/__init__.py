"""`issuesmith action`: the App's routing and handlers in one GitHub Actions job."""
