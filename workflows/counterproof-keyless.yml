# The guard and the findings that need no model, on a read-only token, so forks and Dependabot get them too.
name: Counterproof keyless

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  merge_group:

permissions: {}

jobs:
  keyless:
    name: Counterproof keyless
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: counterproof-keyless-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: YOUR_ORG/counterproof@main
        with:
          task: keyless
