import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { CannotRun } from '../../util/errors.ts';
import { oneLine } from '../../util/text.ts';

export interface RunOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Past either limit git is stopped, and the result is `cut`. */
  maxBytes?: number;
  timeoutMs?: number;
  /** Takes the output as it comes, which then is not in the result. */
  onOutput?(chunk: Buffer): void;
}

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
  cut: boolean;
}

// Of git's variables only those that say whom to trust and how to reach a remote are kept.
const KEPT_VARIABLE =
  /^(?!GIT_)|^GIT_(CONFIG_(?!PARAMETERS)|SSH|SSL_|ASKPASS|PROXY_|EXEC_PATH|CEILING_|ALLOW_PROTOCOL)/;
/** Git for Windows knows this name too, and refuses the one that Node gives there. */
export const NULL_FILE = '/dev/null';
const NO_PROGRAMS = ['core.fsmonitor=false', `core.hooksPath=${NULL_FILE}`, 'gc.auto=0', 'maintenance.auto=false'];

const GRACE_MS = 50;

export const withConfig = (settings: string[]): string[] => settings.flatMap((setting) => ['-c', setting]);

/** Runs git in one folder, with no hook, prompt, replacement object or inherited repository. */
export class Git {
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    readonly cwd: string,
    env: NodeJS.ProcessEnv = {},
  ) {
    const inherited = Object.entries(process.env).filter(([name]) => KEPT_VARIABLE.test(name));
    this.env = { ...Object.fromEntries(inherited), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_GRAFT_FILE: '', ...env };
  }

  spawn(
    args: string[],
    { env, detached }: { env?: NodeJS.ProcessEnv; detached?: boolean } = {},
  ): ChildProcessWithoutNullStreams {
    const child = spawn('git', ['--no-replace-objects', ...withConfig(NO_PROGRAMS), ...args], {
      cwd: this.cwd,
      env: { ...this.env, ...env },
      detached,
    });
    // Git may exit without reading its input; its exit code tells why.
    child.stdin.on('error', () => {});
    return child;
  }

  run(args: string[], { input, env, maxBytes = Infinity, timeoutMs, onOutput }: RunOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = this.spawn(args, { env });
      const chunks: Buffer[] = [];
      let [bytes, stderr, cut] = [0, '', false];
      const stop = () => {
        cut = true;
        child.kill();
        // A helper such as ssh can outlive git and hold the pipes open.
        child.stdout.destroy();
        child.stderr.destroy();
      };
      // Git may have answered long ago, while this thread was too busy to read it.
      const stopSoon = () => {
        timer = setTimeout(stop, GRACE_MS).unref();
      };
      let timer = timeoutMs === undefined ? undefined : setTimeout(stopSoon, timeoutMs).unref();
      child.stdout.on('data', (chunk: Buffer) => {
        if (onOutput) onOutput(chunk);
        else chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > maxBytes) stop();
      });
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        stderr += text;
      });
      child.on('error', (error) =>
        reject(new CannotRun(`cannot run git (${error.message}): install it, or mend PATH`)),
      );
      child.on('close', (code, signal) => {
        clearTimeout(timer);
        // A failure may be read as the answer "no", which an interrupted git has not given.
        if (!cut && (signal === 'SIGINT' || signal === 'SIGTERM')) reject(new CannotRun('git was interrupted'));
        else resolve({ code, stdout: Buffer.concat(chunks), stderr, cut });
      });
      child.stdin.end(input);
    });
  }

  async bytes(args: string[], options?: RunOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (result.code !== 0) throw new CannotRun(`git failed: ${complaint(result)}`);
    return result.stdout;
  }

  async text(args: string[], options?: RunOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** For questions that git answers with "no" by failing. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.run(args);
    return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }
}

export const complaint = ({ stderr, code }: GitResult): string =>
  oneLine(stderr.replace(/^(fatal|error): /gm, '')) || `exit status ${code}`;
