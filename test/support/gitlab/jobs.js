// Runs the jobs that `init --gitlab` writes, by a shell with the variables that GitLab gives them.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { Repo } from '../repo.js';
import { addStatus } from './pipelines.js';
import { tokenOf } from './server.js';

const COMMAND = new URL('../../../dist/counterproof.js', import.meta.url);
export const WAIT_JOB = 'counterproof wait';

/** With the variables of its file. */
export function jobIn(text, name) {
  const { variables, [name]: job } = parse(text);
  return { ...job, variables: { ...variables, ...job.variables } };
}

function runScript({ script, variables }, folder, env) {
  const given = { TMPDIR: folder.env.HOME, GITLAB_CI: 'true', CI_JOB_TOKEN: tokenOf('author', 'job') };
  const options = { cwd: folder.dir, env: { ...folder.env, ...given, ...variables, ...env } };
  return new Promise((resolve) =>
    execFile('bash', ['-eo', 'pipefail', '-c', script.join('\n')], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

/** The group's copy of Counterproof is a folder that starts this build. */
export function runJob(job, folder, env) {
  const copy = Repo.of({ 'dist/counterproof.js': `import(${JSON.stringify(COMMAND)});\n` });
  const rule = `[url "file://${copy.dir}"]\ninsteadOf = ${env.CI_SERVER_URL}/acme/counterproof.git\n`;
  fs.writeFileSync(path.join(folder.env.HOME, '.gitconfig'), rule);
  return runScript(job, folder, env);
}

/** One try of the job that holds a pipeline, whose result goes into that pipeline. Its clock makes it look twice. */
export async function runWaitJob({ instance, url, cloneUrl }, number, pipeline) {
  const file = new URL('../../../workflows/gitlab/counterproof-wait.yml', import.meta.url);
  const { script, variables, allow_failure } = jobIn(fs.readFileSync(file, 'utf8'), WAIT_JOB);
  const result = await runScript(
    { script: ['sleep() { SECONDS=$((SECONDS + 450)); }', ...script], variables },
    new Repo(),
    {
      CI_API_V4_URL: `${url}/api/v4`,
      CI_REPOSITORY_URL: cloneUrl.replace('//', `//gitlab-ci-token:${tokenOf('author', 'job')}@`),
      CI_PROJECT_ID: pipeline.project_id,
      CI_PIPELINE_ID: pipeline.id,
      CI_COMMIT_SHA: pipeline.sha,
      CI_MERGE_REQUEST_IID: number,
      CI_MERGE_REQUEST_PROJECT_ID: instance.project.id,
      CI_MERGE_REQUEST_PROJECT_PATH: instance.project.path_with_namespace,
    },
  );
  addStatus(instance, pipeline, 'author', {
    name: WAIT_JOB,
    status: result.code ? 'failed' : 'success',
    allow_failure,
  });
  return result;
}
