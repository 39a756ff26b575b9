"""Issue templates: plans forms for a repository and proposes them in a pull request."""
