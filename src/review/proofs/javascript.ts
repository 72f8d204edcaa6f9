// JavaScript, and TypeScript by way of a loader.
import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import { foldersAbove } from '../../domain/paths.ts';
import { type Program, proofLanguageOf } from '../../domain/proof.ts';
import { blankTypes } from '../../syntax/blank-types.ts';
import {
  anyOf,
  CONSTANTS,
  type Files,
  folderWith,
  inFolder,
  isProjectFile,
  linksToOldNames,
  PROGRAM,
  type Runtime,
  type Site,
  withProbes,
} from './language.ts';
import { NODE_LOADER } from './node-loader.ts';

const PROBE = 'globalThis.counterproofMark?.()';
const MOST_BLANKED_FILES = 2000;

/** Every program is a module. One that is written as CommonJS gets those names on its first line. */
function asModule({ code }: Program): string {
  const isFree = (name: string) =>
    new RegExp(`\\b${name}\\b`).test(code) && !new RegExp(`(const|let|var|function)\\s+${name}\\b`).test(code);
  const required = [...code.matchAll(/\brequire\(\s*["']([^"']+)["']\s*\)/g)].map(([, name]) => name);
  const names = {
    require: `await counterproofRequire(import.meta.url, ${JSON.stringify(required)})`,
    __dirname: 'process.cwd()',
    __filename: 'process.argv[1]',
  };
  const supplied = Object.entries(names).filter(([name]) => isFree(name));
  const body = code
    .replace(/^#!.*/, '')
    .replace(/\brequire\.main ===? module\b/g, 'true')
    .replace(/\bimport(?= \w+ = require\()/g, 'const');
  return supplied.map(([name, value]) => `const ${name} = ${value}; `).join('') + body;
}

function probed(site: Site): string {
  if (!site.routines) return `${site.text}\n;${PROBE};\n`;
  return withProbes(site, (body) =>
    // A directive has to stay first.
    body.startsWith('{') ? body.replace(/^\{(\s*(['"])use \w+\2)?/, `$&;${PROBE};`) : `(${PROBE}, ${body})`,
  );
}

const tsconfig = z.object({
  compilerOptions: z.object({
    baseUrl: z.string().optional(),
    paths: z.record(z.string(), z.array(z.string())).default({}),
  }),
});

async function aliasesFor(path: string, files: Files): Promise<[pattern: string, target: string][]> {
  const folder = folderWith('tsconfig.json', path, files) ?? '.';
  const config = tsconfig.safeParse(parseJsonc(await files.text(inFolder(folder, 'tsconfig.json')))).data;
  const { baseUrl, paths = {} } = config?.compilerOptions ?? {};
  return [...Object.entries(paths), ...(baseUrl ? [['*', ['*']] as const] : [])].flatMap(([pattern, targets]) =>
    targets.map((target): [string, string] => [pattern, posix.join(folder, baseUrl ?? '.', target)]),
  );
}

/** The project's TypeScript as JavaScript. Of a very large project, the files nearest to the cited one. */
async function blankedFiles(site: Site, written: Record<string, string>, files: Files) {
  const folders = foldersAbove(site.path);
  const distance = (path: string) => folders.findIndex((folder) => folder === '.' || path.startsWith(`${folder}/`));
  const paths = [...Object.keys(written), ...files.paths.toSorted((a, b) => distance(a) - distance(b))]
    .filter((path) => proofLanguageOf(path) === 'typescript' && !/\.d\.ts$|(^|\/)node_modules\//.test(path))
    .slice(0, MOST_BLANKED_FILES);
  const blanked: Record<string, string> = {};
  for (const path of paths)
    blanked[`blanked/${path}`] ??= await blankTypes(path, written[path] ?? (await files.text(path)));
  return blanked;
}

export const javascript: Runtime = {
  routineTypes: [
    ...['function_declaration', 'function_expression', 'generator_function_declaration', 'generator_function'],
    ...['arrow_function', 'method_definition'],
  ],
  looksAtFiles: /\b(readFile|exists|l?stat|access|open)(Sync)?\(/,
  plainFailure: anyOf(
    String.raw`\bassert(\.\w+)?\(${CONSTANTS}\)\s*(;|$)`,
    String.raw`\bassert(\.fail\(|(\.ok)?\(\s*false\s*,)|\bthrow\b|\bexit\(|\bexitCode ?=`,
  ),

  async job(program, site, files) {
    const name = `${PROGRAM}.${program.language === 'typescript' ? 'mts' : 'mjs'}`;
    const written = { [name]: asModule(program), ...(site.text && { [site.path]: probed(site) }) };
    const project = JSON.stringify({ aliases: await aliasesFor(site.path, files) });
    return {
      files: written,
      kit: { ...NODE_LOADER, 'project.json': project, ...(await blankedFiles(site, written, files)) },
      run: `${linksToOldNames(files)}
        export ROOT="$PWD" NODE_OPTIONS="--no-warnings --enable-source-maps --import \\"$KIT/preload.mjs\\""
        exec node ${name}`,
    };
  },

  endingOf(output, code) {
    const uncaught = [...output.matchAll(/^Uncaught (.*)$/gm)].at(-1);
    // Node's test runner catches the error, and prints it in a form of its own.
    const report = output.slice(uncaught?.index ?? 0);
    const stack = [...report.matchAll(/^ +(?:at )?(?:async )?(?:(.*) \()?(\S.*?):\d+:\d+\)?(?: \{)?$/gm)];
    const isOwn = (frame?: RegExpExecArray) => isProjectFile(frame?.[2] ?? '');
    const isImporting = stack.some(
      (frame, at) => isOwn(frame) && /^Module(Job\w*\.run|\._compile)/.test(stack[at + 1]?.[1] ?? ''),
    );
    if (isImporting || /\b(ERR_)?MODULE_NOT_FOUND\b|Cannot find (module|package) '/.test(report)) return 'broken';
    if (/AssertionError/.test(uncaught?.[1] ?? report)) return 'assertion';
    if (stack.some(isOwn)) return 'raised';
    const slip = /\b(Type|Reference|Syntax|Range|URI)Error\b/.exec(uncaught?.[1] ?? report)?.[0];
    if (slip && !code.includes(`${slip}(`)) return 'broken';
    const isMeant = stack[0] ? stack[0][2]?.includes(PROGRAM) : /\b(throw|reject|exit|exitCode)\b/.test(code);
    return isMeant ? 'assertion' : 'broken';
  },
};
