include:
  - local: .gitlab/counterproof-wait.yml
  - local: .gitlab/counterproof-keyless.yml

# An ordinary stage gives every merge request a pipeline. So add your own jobs to merge request pipelines too.
counterproof wait:
  stage: test

# It also runs alone, on the default branch.
counterproof keyless:
  stage: test
