- id: counterproof-guard
  name: counterproof guard
  description: Stop a commit that skips, deletes or loosens a test, or weakens a gate.
  entry: counterproof guard --staged --base HEAD
  language: node
  pass_filenames: false
  # A commit that only deletes files gives a hook no file to run on.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
