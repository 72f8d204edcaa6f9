// Other people's programs read what Counterproof has written for GitLab.
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { initWorkflows } from '../../../src/app/setup/workflows.ts';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { pullOnGitLab } from '../../support/gitlab.js';
import { finds } from '../../support/pull.js';
import { scratch } from '../../support/repo.js';

// A variable of its own, so that these packages are in no other test's way.
const { PATH, GITLAB_PYTHONPATH: PYTHONPATH } = process.env;
const hasGlab = PATH.split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, 'glab')));
const hasModule = (name) => spawnSync('python3', ['-c', `import ${name}`], { env: { PATH, PYTHONPATH } }).status === 0;

async function run(program, args, env) {
  const home = scratch();
  return (await promisify(execFile)(program, args, { cwd: home, env: { PATH, PYTHONPATH, HOME: home, ...env } }))
    .stdout;
}

/** What we posted lies past the first page. */
async function reviewed() {
  const pull = await pullOnGitLab({}, { root: '' });
  for (let count = 0; count < 25; count++) await pull.say('outsider', `Remark ${count}`);
  await pull.handlePullRequest({ script: finds({ ...FINDING, suggestion: '  return sum / values.length;' }) });
  pull.world.settings.isLenient = true;
  return pull;
}

it('glab shows the summary, the finding and the status', async ({ skip }) => {
  skip(!hasGlab, 'glab is not on PATH');
  const { world, number, head } = await reviewed();
  const { host } = new URL(world.url);
  const config = scratch();
  const hosts = `hosts:\n  "${host}":\n    api_protocol: http\n    api_host: "${host}"\n`;
  fs.writeFileSync(path.join(config, 'config.yml'), `check_update: false\ntelemetry: false\n${hosts}`, { mode: 0o600 });
  const env = { GLAB_CONFIG_DIR: config, GITLAB_HOST: world.url, GITLAB_TOKEN: world.envFor('outsider').GITLAB_TOKEN };
  const glab = (...args) => run('glab', args, { ...env, GLAB_CHECK_UPDATE: 'false', GLAB_SEND_TELEMETRY: 'false' });

  const view = await glab('mr', 'view', `${number}`, '--repo', 'acme/web/shop', '--comments', '--per-page', '100');
  for (const words of ['Changes requested', FINDING.title, 'suggestion:-0+0']) expect(view).toContain(words);
  const statuses = await glab('api', `projects/acme%2Fweb%2Fshop/repository/commits/${head}/statuses`);
  expect(JSON.parse(statuses)).toMatchObject([{ name: 'Counterproof', status: 'failed' }]);
});

const READ_WITH_PYTHON = `
import gitlab, json, os, sys
project = gitlab.Gitlab(os.environ["GITLAB_URL"], private_token=os.environ["GITLAB_TOKEN"]).projects.get("acme/web/shop")
request = project.mergerequests.get(sys.argv[1])
print(json.dumps({
    "notes": [one.attributes["notes"][0] for one in request.discussions.list(get_all=True)][25:],
    "statuses": [[one.name, one.status] for one in project.commits.get(request.sha).statuses.list(get_all=True)],
}))`;

it('python-gitlab pages through to the finding, its place, the summary and the status', async ({ skip }) => {
  skip(!hasModule('gitlab'), 'python3 has no python-gitlab');
  const { world, number, head } = await reviewed();
  expect(
    JSON.parse(await run('python3', ['-c', READ_WITH_PYTHON, `${number}`], world.envFor('outsider'))),
  ).toMatchObject({
    notes: [
      {
        ...{ type: 'DiffNote', resolvable: true, body: expect.stringContaining(FINDING.title) },
        position: { head_sha: head, new_path: FINDING.path, new_line: FINDING.endLine },
      },
      { author: { username: world.bot }, body: expect.stringContaining('Changes requested') },
    ],
    statuses: [['Counterproof', 'failed']],
  });
});

it("the CI files fit GitLab's schema", async ({ skip }) => {
  skip(!hasModule('check_jsonschema'), 'python3 has no check-jsonschema');
  const repo = faultyRepo();
  repo.git('remote', 'add', 'origin', 'git@git.example:acme/web/shop.git');
  const { written } = await initWorkflows({ cwd: repo.dir, forge: 'gitlab', model: 'openai/gpt-5.6' });
  expect(written).toHaveLength(4);
  const schema = ['--builtin-schema', 'vendor.gitlab-ci', '--regex-variant', 'nonunicode'];
  const files = written.map((file) => repo.path(file));
  expect(await run('python3', ['-m', 'check_jsonschema', ...schema, ...files])).toContain('ok');
});
