// A fake forge's git. It is real git, asked each question once for as long as the repository's files stay the same.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { IS_TEST } from './repo.js';

const answers = new Map();

/** An object's name stands for its content. Nothing, while a push is moving files. */
function keyOf(bare, question) {
  if (!IS_TEST) return undefined;
  const hash = createHash('sha1').update(JSON.stringify(question));
  try {
    for (const name of fs.readdirSync(bare.dir, { recursive: true }).sort()) {
      const hasContent = !name.startsWith('objects') && fs.statSync(bare.path(name)).isFile();
      hash.update(`${name}\0${hasContent ? fs.readFileSync(bare.path(name), 'latin1') : ''}\0`);
    }
    return hash.digest('hex');
  } catch {
    return undefined;
  }
}

/** For a command that changes nothing. It gives nothing where git says no. */
export function askGit(bare, args) {
  const key = keyOf(bare, args);
  if (answers.has(key)) return answers.get(key);
  let answer;
  try {
    answer = bare.git('--literal-pathspecs', ...args);
  } catch {}
  if (key && key === keyOf(bare, args)) answers.set(key, answer);
  return answer;
}

/** Answers one of git's own requests from a bare repository. `gitPath` is what follows the repository's address. */
export async function answerGit(bare, login, request, raw) {
  const { headers, gitPath, searchParams } = request;
  const question = [gitPath, `${searchParams}`, headers['git-protocol'], raw.toString('latin1')];
  const key = gitPath === '/git-receive-pack' ? undefined : keyOf(bare, question);
  if (answers.has(key)) return answers.get(key);
  const answer = await runBackend(bare, login, request, raw);
  if (key && key === keyOf(bare, question)) answers.set(key, answer);
  return answer;
}

async function runBackend(bare, login, { method, headers, gitPath, searchParams }, raw) {
  const env = {
    ...bare.env,
    REMOTE_USER: login,
    GIT_PROJECT_ROOT: bare.dir,
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: gitPath,
    REQUEST_METHOD: method,
    QUERY_STRING: `${searchParams}`,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
    HTTP_GIT_PROTOCOL: headers['git-protocol'],
  };
  const backend = spawn('git', ['http-backend'], { cwd: bare.dir, env });
  backend.stderr.resume();
  // It may be done before it has read anything.
  backend.stdin.on('error', () => {}).end(raw);
  const output = await buffer(backend.stdout);
  const split = output.indexOf('\r\n\r\n');
  const lines = output.toString('latin1', 0, split).split('\r\n');
  const { status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.toLowerCase().split(': ')));
  return { status: Number.parseInt(status, 10), headers: fields, body: output.subarray(split + 4) };
}
