// Node loads this in the sandbox before a program, so that it imports the project as a bundler would. It is bundled apart.
import fs from 'node:fs';
import Module, { createRequire } from 'node:module';
import path from 'node:path';
import { inspect } from 'node:util';
import { createJiti, type JitiOptions } from 'jiti/static';
import { parse as parseJsonc } from 'jsonc-parser';

const { HOME, MARK, TSCONFIG = '', PROGRAM_FILE = '' } = process.env;
const COMPILED = ['.ts', '.tsx', '.mts', '.cts', '.jsx'];
const UNSETTLED_AWAIT = 13;
const { writeFileSync } = fs;

function giveUp(file: string, cause: unknown): never {
  fs.writeSync(2, `\n${cause}\nCounterproof could not load ${file}\n`);
  process.exit(1);
}

function createLoader() {
  const { compilerOptions: own = {} } =
    (fs.existsSync(TSCONFIG) && parseJsonc(fs.readFileSync(TSCONFIG, 'utf8'))) || {};
  const { transform } = createJiti(PROGRAM_FILE, { fsCache: false }).options;
  const options: JitiOptions = {
    fsCache: false,
    tsconfigPaths: fs.existsSync(TSCONFIG) && TSCONFIG,
    jsx:
      own.jsx === 'react'
        ? { pragma: own.jsxFactory, pragmaFrag: own.jsxFragmentFactory }
        : { runtime: 'automatic', importSource: own.jsxImportSource },
    transform(source) {
      const result = transform?.(source) ?? { code: source.source };
      if (result.error && source.filename !== PROGRAM_FILE) giveUp(source.filename ?? '', result.error.message);
      return result;
    },
  };
  try {
    return createJiti(PROGRAM_FILE, options);
  } catch {
    // It may extend a package that is not installed. The file is a throwaway copy.
    writeFileSync(TSCONFIG, JSON.stringify({ compilerOptions: own }));
    return createJiti(PROGRAM_FILE, options);
  }
}

let jiti: ReturnType<typeof createJiti>;
try {
  jiti = createLoader();
} catch (error) {
  giveUp(TSCONFIG, error);
}

const counterproofMark = () => {
  Object.assign(globalThis, { counterproofMark: undefined });
  writeFileSync(`${HOME}/${MARK}`, '');
};
Object.assign(globalThis, { counterproofMark });
Error.stackTraceLimit = 50;

const announce = (error?: Error) => fs.writeSync(2, `\nUncaught ${error?.name ?? 'value'}\n`);
process.on('uncaughtExceptionMonitor', announce);

// For the files that Node loads itself.
for (const extension of COMPILED)
  createRequire(PROGRAM_FILE).extensions[extension] = (module, file) => {
    module.exports = jiti(file);
  };

// jiti takes `./a.js` for `a.ts`, but not for `a.tsx`.
const internals = Module as unknown as { _resolveFilename(name: string, ...rest: unknown[]): string };
const resolve = internals._resolveFilename.bind(Module);
internals._resolveFilename = (name, ...rest) => {
  try {
    return resolve(name, ...rest);
  } catch (error) {
    try {
      return resolve(name.replace(/\.js$/, '.tsx'), ...rest);
    } catch {
      throw error;
    }
  }
};

const { runMain } = Module;
Module.runMain = async (entry = process.argv[1] ?? '') => {
  if (entry !== PROGRAM_FILE && !COMPILED.includes(path.extname(entry))) return runMain(entry);
  const unsettled = () => process.exit(process.exitCode ?? UNSETTLED_AWAIT);
  process.once('beforeExit', unsettled);
  try {
    await jiti.evalModule(fs.readFileSync(entry, 'utf8'), { filename: entry, async: true, forceTranspile: true });
  } catch (error) {
    // Node would print the line of the loader that threw it again.
    announce(error as Error);
    fs.writeSync(2, `${inspect(error)}\n`);
    process.exit(1);
  }
  process.off('beforeExit', unsettled);
};
