"""`--improve`: proposes changes to the templates that a repository has."""
