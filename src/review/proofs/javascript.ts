// JavaScript, and TypeScript by way of a loader.

import fs from 'node:fs';
import { posix } from 'node:path';
import { assetPath } from '../../util/assets.ts';
import { shellWord } from '../../util/shell.ts';
import {
  CONSTANTS,
  folderWith,
  isProjectFile,
  linksToOldNames,
  PROGRAM,
  type ProofSite,
  type Runtime,
  withProbes,
} from './language.ts';

const PROBE = 'globalThis.counterproofMark?.()';
const LOADER = 'counterproof_loader.cjs';

const loaderKit = () => ({ [LOADER]: fs.readFileSync(assetPath('#dist/node-loader.cjs'), 'utf8') });

/** Gives a shell command the function `run_ts FILE`, which loads the project as a proof does. */
export const withTypeScriptRunner = (command: string) => ({
  kit: loaderKit(),
  command: `run_ts() { PROGRAM_FILE="$(realpath "$1")" TSCONFIG="$PWD/tsconfig.json" node --no-warnings --require "$KIT/${LOADER}" "$@"; }\n${command}`,
});

function probed(site: ProofSite): string {
  if (!site.routines) return `${site.text}\n;${PROBE};\n`;
  return withProbes(site, (body) =>
    // A directive has to stay first.
    body.startsWith('{') ? body.replace(/^\{(\s*(['"])use \w+\2)?/, `$&;${PROBE};`) : `(${PROBE}, ${body})`,
  );
}

export const javascript: Runtime = {
  routineTypes: [
    ...['function_declaration', 'function_expression', 'generator_function_declaration', 'generator_function'],
    ...['arrow_function', 'method_definition'],
  ],
  looksAtFiles: /\b(readFile|exists|l?stat|access|open)(Sync)?\(/,
  plainFailures: [
    String.raw`\bassert(\.\w+)?\(${CONSTANTS}\)\s*(;|$)`,
    String.raw`\bassert(\.fail\(|(\.ok)?\(\s*false\s*,)|\bthrow\b|\bexit\(|\bexitCode ?=`,
  ],

  async job(program, site, files) {
    const name = `${PROGRAM}.${program.language === 'typescript' ? 'mts' : 'mjs'}`;
    const code = program.code.replace(/\brequire\.main ===? module\b/g, 'true');
    const tsconfig = posix.join(folderWith('tsconfig.json', site.path, files) ?? '.', 'tsconfig.json');
    return {
      files: { [name]: code, ...(site.text && { [site.path]: probed(site) }) },
      kit: loaderKit(),
      run: `${linksToOldNames(files)}
        export PROGRAM_FILE="$(pwd -P)/${name}" TSCONFIG="$PWD"/${shellWord(tsconfig)}
        export NODE_OPTIONS="--no-warnings --require \\"$KIT/${LOADER}\\""
        exec node ${name}`,
    };
  },

  couldNotLoad: (output) => /^Counterproof could not load |^TypeError \[ERR_UNKNOWN_FILE_EXTENSION\]/m.test(output),

  endingOf(output, code) {
    const uncaught = [...output.matchAll(/^Uncaught (.*)$/gm)].at(-1);
    // Node's test runner catches the error, and prints it in a form of its own.
    const report = output.slice(uncaught?.index ?? 0);
    const stack = [...report.matchAll(/^ +(?:at )?(?:async )?(?:(.*) \()?(\S.*?):\d+:\d+\)?(?: \{)?$/gm)];
    const isOwn = (frame?: RegExpExecArray) => isProjectFile(frame?.[2] ?? '');
    // Whoever is nearest below the project's code has called it: the program, or a loader.
    const caller = stack
      .slice(stack.findIndex(isOwn))
      .find(
        ([frame, name = '']) =>
          frame.includes(PROGRAM) || frame.includes(LOADER) || /^Module(Job\w*\.run|\._compile)/.test(name),
      );
    const isImporting = stack.some(isOwn) && caller !== undefined && !caller[0].includes(PROGRAM);
    if (isImporting || /\b(ERR_)?MODULE_NOT_FOUND\b|Cannot find (module|package) '/.test(report)) return 'broken';
    if (/AssertionError/.test(uncaught?.[1] ?? report)) return 'assertion';
    if (stack.some(isOwn)) return 'raised';
    const slip = /\b(Type|Reference|Syntax|Range|URI)Error\b/.exec(uncaught?.[1] ?? report)?.[0];
    if (slip && !code.includes(`${slip}(`)) return 'broken';
    const isMeant = stack[0] ? stack[0][2]?.includes(PROGRAM) : /\b(throw|reject|exit|exitCode)\b/.test(code);
    return isMeant ? 'assertion' : 'broken';
  },
};
