# Comments and labels only, with no write access to the code.
name: issuesmith
on:
  issues: { types: [opened, edited] }
  issue_comment: { types: [created, edited, deleted] }
  schedule: [{ cron: "17 4 * * *" }]
permissions:
  issues: write
  contents: read
jobs:
  issuesmith:
    if: ${{ !github.event.issue.pull_request }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: issuesmith-${{ github.event.issue.number }}-${{ github.event.comment.id }}
    steps:
      - uses: OWNER/issuesmith@main
