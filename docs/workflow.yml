name: Trails
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  no-legacy-files:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/trail-migrate@REF
        with:
          paths: trails

  # Only for a migration: any other pull request may change a test on purpose.
  faithful-migration:
    if: contains(github.event.pull_request.labels.*.name, 'migration')
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2  # the merge commit, and the base branch as its first parent
      - id: verify
        uses: OWNER/trail-migrate@REF
        with:
          command: verify
          paths: trails
          args: --against HEAD^
      - name: Comment on the pull request
        if: ${{ !cancelled() && steps.verify.outputs.report && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.verify.outputs.report }}
        run: gh pr comment "$NUMBER" --body-file "$REPORT"
