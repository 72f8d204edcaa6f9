# Reviews merge requests. Do NOT include this file in .gitlab-ci.yml: a merge request's pipeline runs the author's own
# CI file, which can print any variable that it is given. This is the CI/CD configuration file of a separate project,
# which holds the secrets as protected variables, and which this project's webhook triggers.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "trigger" && $CI_COMMIT_REF_PROTECTED == "true"

default:
  image: node:24

variables:
  # With `none`, a runner would keep an earlier job's receipt.json and proofs.json.
  GIT_STRATEGY: clone
  GITLAB_PROJECT: YOUR_GROUP/YOUR_PROJECT
  COUNTERPROOF_MODEL: YOUR_MODEL

counterproof review:
  timeout: 45 minutes
  # One at a time, so that two events do not post one review twice.
  resource_group: counterproof
  # The secrets are scoped to it.
  environment: { name: counterproof, action: access }
  script:
    - |
      # Each note that Counterproof posts triggers this job too.
      if node -e 'const { note } = JSON.parse(fs.readFileSync(process.env.TRIGGER_PAYLOAD)).object_attributes ?? {};
        process.exit(/^<!-- counterproof/m.test(note) ? 0 : 1)'; then exit 0; fi
      INSTALL
      # The change is fetched, and never checked out or run.
      REPOSITORY
      node "$tool/dist/counterproof.js" -C "$repository" event --receipt "$PWD/receipt.json"
  artifacts:
    when: always
    paths: [receipt.json]

# Runs the proofs that `pullRequests.proofs` has a review write. Give it no secret: it runs the change.
counterproof proofs:
  needs: [counterproof review]
  rules:
    - if: $COUNTERPROOF_PROOFS == "allow"
  timeout: 30 minutes
  script:
    - |
      if [ -n "YOUR_SECRETS" ]; then
        echo 'This job runs the change, and was given a secret. Set the environment scope of each one to "counterproof".'
        exit 1
      fi
      if [ ! -f receipt.json ]; then exit 0; fi
      head=$(node --print 'const { head, findings = [] } = JSON.parse(fs.readFileSync("receipt.json"));
        findings.some(({ proof }) => proof?.code) ? head : ""')
      if [ -z "$head" ]; then exit 0; fi
      # Without it each proof says that the sandbox is missing.
      command -v bwrap > /dev/null || { apt-get update -qq && apt-get install -y -qq bubblewrap; } || true
      INSTALL
      REPOSITORY
      WITH_JOB_TOKEN
        git -C "$repository" fetch --quiet --no-tags -- origin "$head" +HEAD:refs/counterproof/default
      node "$tool/dist/counterproof.js" -C "$repository" --exit-zero \
        prove "$PWD/receipt.json" --base refs/counterproof/default --report "$PWD/proofs.json"
  artifacts:
    paths: [proofs.json]

# Shows those proofs under their findings. It runs none of the change.
counterproof post proofs:
  needs: [counterproof proofs]
  rules:
    - if: $COUNTERPROOF_PROOFS == "allow"
  timeout: 10 minutes
  resource_group: counterproof
  environment: { name: counterproof, action: access }
  script:
    - |
      if [ ! -f proofs.json ]; then exit 0; fi
      INSTALL
      REPOSITORY
      node "$tool/dist/counterproof.js" -C "$repository" event --proofs "$PWD/proofs.json"
