// The CI set-up. No secret is ever a variable of the project under review, where any author's pipeline could print it.
import fs from 'node:fs';
import { assetPath } from '../../../util/assets.ts';
import { CannotRun } from '../../../util/errors.ts';
import type { CiFiles, CiSetup } from '../adapter.ts';
import { parseRemote } from '../remote.ts';
import { PROJECT_NAME } from './shapes.ts';
import { sitesIn } from './site.ts';

const WAIT = '.gitlab/counterproof-wait.yml';
const KEYLESS = '.gitlab/counterproof-keyless.yml';
const REVIEW = '.gitlab/counterproof-review.yml';
const ROOT = '.gitlab-ci.yml';

const UNKNOWN_PROJECT = 'YOUR_GROUP/YOUR_PROJECT';

/** For the git command on the next line. The job's own token goes in the environment, and so in no file. */
const WITH_JOB_TOKEN = [
  'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader \\',
  `  GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'gitlab-ci-token:%s' "$CI_JOB_TOKEN" | base64 | tr -d '\\n')" \\`,
];

/** The lines of script that a word in a template stands for. */
const snippetsFor = (project: string, ref: string): Record<string, string[]> => ({
  WITH_JOB_TOKEN,
  INSTALL: [
    'tool=$(mktemp -d)',
    'git init --quiet "$tool"',
    ...WITH_JOB_TOKEN,
    `  git -C "$tool" fetch --quiet --depth 1 -- "$CI_SERVER_URL/${project}.git" ${ref}`,
    'git -C "$tool" checkout --quiet FETCH_HEAD',
    'if [ -d "$tool/src" ]; then node "$tool/scripts/prepare.mjs"; fi',
  ],
  REPOSITORY: [
    'repository=$(mktemp -d)',
    'git init --quiet --bare "$repository"',
    'git -C "$repository" config remote.origin.url "$CI_SERVER_URL/$GITLAB_PROJECT.git"',
  ],
});

function projectOf(originUrl = ''): string | undefined {
  const { hostname, path } = parseRemote(originUrl);
  const named = process.env.GITLAB_PROJECT?.trim() || (hostname && path);
  const project = named && sitesIn(process.env)[0]?.repositoryAt(named);
  return project && PROJECT_NAME.test(project) ? project : undefined;
}

export function ciFiles({ originUrl, action: named, model, secrets, hasModel, exists }: CiSetup): CiFiles {
  const known = projectOf(originUrl);
  const project = known ?? UNKNOWN_PROJECT;
  // A name that somebody else could register would be handed the keys, so the default is the group's own copy.
  const action = named ?? `${known?.split('/')[0] ?? '$CI_PROJECT_ROOT_NAMESPACE'}/counterproof@main`;
  const [, source = '', ref = ''] = /^(.+)@(\w[\w./-]*)$/.exec(action) ?? [];
  if (named !== undefined && !PROJECT_NAME.test(source)) throw new CannotRun('--action takes GROUP/PROJECT@REF');
  if (model?.includes('$')) throw new CannotRun('a pipeline would read that model name as a variable');
  const filled = (name: string) =>
    fs
      .readFileSync(assetPath(`#workflows/gitlab/${name}`), 'utf8')
      .replace(/^( +)([A-Z_]+)$/gm, (_, indent, word) => indent + snippetsFor(source, ref)[word]?.join(`\n${indent}`))
      .replace('YOUR_SECRETS', () => `$${['GITLAB_TOKEN', 'COUNTERPROOF_STATE_SECRET', ...secrets].join('$')}`)
      .replace(UNKNOWN_PROJECT, JSON.stringify(project))
      .replace(/^(.*)YOUR_MODEL\n/m, (_, key) => (model ? `${key}${JSON.stringify(model)}\n` : ''));

  const files = new Map([WAIT, KEYLESS, REVIEW].map((file) => [file, filled(file.replace('.gitlab/', ''))]));
  if (!exists(ROOT)) files.set(ROOT, filled('gitlab-ci.yml'));
  const keys = secrets.join(hasModel ? ' and ' : ' or ');
  const notes = [
    ...(known ? [] : [`No origin remote names this project, so replace ${project} in ${REVIEW}, and below.`]),
    ...(files.has(ROOT)
      ? []
      : [
          `Add "- local: ${WAIT}" and "- local: ${KEYLESS}" under "include:" in ${ROOT}.`,
          'Run your own jobs in merge request pipelines, and then give the job "counterproof wait" their last stage.',
        ]),
    ...(named ? [] : [`The jobs use ${action}: put the ready-built action there, or pass --action.`]),
    `Give ${project} no token or key: a merge request's author can print every variable that its pipeline gets.`,
    `Make a private project ${project}-review, with a README on a protected main branch. In its CI/CD settings:`,
    `  - set the CI/CD configuration file to ${REVIEW}@${project}`,
    '  - set the minimum role to use pipeline variables to "No one allowed"',
    `  - add the protected, masked variables GITLAB_TOKEN, ${keys}, and COUNTERPROOF_STATE_SECRET (any long random text)`,
    '  - set the environment scope of those variables to counterproof',
    ...(hasModel ? [] : ['  - add the variable COUNTERPROOF_MODEL, or name a model in .counterproof/config.yml']),
    '  - add a pipeline trigger token',
    `In ${project}, add a webhook for merge request events, comments and deployment events, to`,
    `  GITLAB_URL/api/v4/projects/${encodeURIComponent(`${project}-review`)}/ref/main/trigger/pipeline?token=TRIGGER_TOKEN`,
    `Commit these files to the default branch. Then, in the settings of ${project}:`,
    '  - turn on "Pipelines must succeed", and leave "Skipped pipelines are considered successful" off',
    `  - set the CI/CD configuration file to ${ROOT}@${project}, so that no branch can leave out the job that waits`,
    'With GITLAB_TOKEN set, `counterproof doctor` checks both.',
  ];
  return { files, notes };
}
