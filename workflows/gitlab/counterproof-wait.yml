# GitLab cannot require a status by name, so a pipeline could succeed before the status "Counterproof" is in it.
# This job ends only once it is, and from then on the status decides. Include this file in .gitlab-ci.yml.
# It needs no secret. Give it none: a merge request's author decides what this pipeline runs.
counterproof wait:
  # This stage makes no pipeline by itself, which would stand in for your tests if they run only on branches.
  stage: .post
  needs: []
  image: node:24
  inherit:
    default: [tags]
  interruptible: true
  allow_failure: false
  timeout: 20 minutes
  # Each try gives up its runner, which the review may be waiting for.
  retry: 2
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: none
  script:
    - |
      if [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        echo "Counterproof cannot write to a fork's pipeline. A member of $CI_MERGE_REQUEST_PROJECT_PATH has to select Run pipeline on the merge request."
        exit 1
      fi
      api() {
        curl --silent --show-error --fail --max-time 30 --header "JOB-TOKEN: $CI_JOB_TOKEN" "${@:2}" \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1"
      }
      cd "$(mktemp -d)"
      git init --quiet --bare
      joined=0 environment='' SECONDS=0
      while [ "$SECONDS" -lt 900 ]; do
        # A job's token cannot read statuses, so Counterproof writes here which pipeline it has joined.
        if git fetch --quiet --depth 1 -- "$CI_REPOSITORY_URL" "refs/counterproof/pipelines/$CI_MERGE_REQUEST_IID" 2> errors; then
          joined=$(git show FETCH_HEAD:pipeline)
        fi
        if [ "$joined" -ge "$CI_PIPELINE_ID" ]; then break; fi
        # No webhook may trigger a review for a new pipeline, such as a merge train's, but one may for a deployment.
        if [ "$SECONDS" -ge 60 ] && [ -z "$environment" ]; then
          environment=$(api deployments --header 'Content-Type: application/json' --data "{
            \"environment\": \"counterproof/$CI_MERGE_REQUEST_IID\", \"status\": \"canceled\",
            \"sha\": \"$CI_COMMIT_SHA\", \"ref\": \"$CI_COMMIT_SHA\", \"tag\": false
          }" | node --print 'JSON.parse(fs.readFileSync(0)).environment.id' 2> /dev/null) || true
        fi
        sleep 10
      done
      if [ -n "$environment" ]; then
        api "environments/$environment/stop" --request POST --output /dev/null || true
        api "environments/$environment" --request DELETE || true
      fi
      if [ "$joined" = "$CI_PIPELINE_ID" ]; then exit 0; fi
      cat errors
      echo 'Counterproof has not joined this pipeline. If it is the latest, comment "/counterproof review" and retry this job.'
      exit 1
