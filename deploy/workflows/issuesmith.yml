name: issuesmith
on:
  issues: { types: [opened, edited] }
  issue_comment: { types: [created, edited, deleted] }
  schedule: [{ cron: "17 4 * * *" }] # Saves the cache, which an issue's run cannot do.
  workflow_dispatch: # Also offers issue templates.
permissions:
  issues: write
  contents: write # For the template pull request; otherwise read.
  pull-requests: write # Only for the template pull request.
jobs:
  issuesmith:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # A newer run cancels a waiting one, so each comment has a group of its own.
    concurrency: issuesmith-${{ github.event.issue.number }}-${{ github.event.comment.id }}
    steps:
      - uses: OWNER/issuesmith@main
