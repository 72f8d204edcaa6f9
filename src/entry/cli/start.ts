#!/usr/bin/env node
// The installed command. It loads the bundle's chunks with the bytecode that V8 made of them in an earlier run,
// which Node 20 does not do by itself.
import type { Script } from 'node:vm';

/** The build names it. */
declare const MAIN_CHUNK: string;

// An `import` would also load all that these modules offer lazily.
const fs = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');
const nodeRequire = process.getBuiltinModule('node:module').createRequire(import.meta.url);

const chunks = `${import.meta.dirname}/chunks`;
// Beside the code, so that only who could alter that can alter this.
const bytecode = `${import.meta.dirname}/bytecode/${process.version}-${process.arch}`;

// Node 20's defaults suit a program that runs for long: it optimises code that is about to end, and fills 32 MB with
// young objects. V8 accepts bytecode, Node's own included, only under the flags that it was made with.
const USUAL_FLAGS = `--opt --parallel-scavenge --regexp-tier-up-ticks=1 --wasm-tiering-budget=1800000 --semi-space-growth-factor=2
  --wasm-dynamic-tiering --wasm-tier-up --max-inlined-bytecode-size=460 --interrupt-budget=67584 --heap-growing-percent=0`;
/** Nearly all that the guard makes stays alive, so there a small young generation only costs time. */
const GROWTH = process.argv.includes('guard') ? 16 : 1;
let shortRunFlags = `--no-opt --no-parallel-scavenge --regexp-tier-up-ticks=0 --wasm-tiering-budget=300000000 --semi-space-growth-factor=${GROWTH}`;
/** Even a large change keeps no function busy for long, so inlining costs more than it saves. */
const LONG_RUN_FLAGS =
  '--no-parallel-scavenge --max-inlined-bytecode-size=0 --interrupt-budget=300000 --heap-growing-percent=30';
const SHORT_RUN_MS = 5000;
const SHORT_RUN_CHARACTERS = 250_000;
const SMALL_REVIEW_FILES = 20;
const { subscribe } = process.getBuiltinModule('node:diagnostics_channel');
const { setFlagsFromString } = process.getBuiltinModule('node:v8');
const isTuned = process.versions.node.startsWith('20.');
let isShortRun = true;
let hasOwnFlags = false;

function useFlags(own: boolean): void {
  if (!isTuned || own === hasOwnFlags) return;
  setFlagsFromString(own ? (isShortRun ? shortRunFlags : LONG_RUN_FLAGS) : USUAL_FLAGS);
  hasOwnFlags = own;
}

function endShortRun(): void {
  if (!isShortRun) return;
  isShortRun = false;
  useFlags(false);
  useFlags(true);
}

/** It holds for the modules that load from now on, for as long as they run. */
function stopOptimisingWasm(): void {
  shortRunFlags += ' --no-wasm-dynamic-tiering --no-wasm-tier-up';
  if (hasOwnFlags && isShortRun) setFlagsFromString(shortRunFlags);
}

const modules = new Map<string, { exports: unknown }>();
const compiledAfresh = new Map<string, Script>();

function load(name: string): unknown {
  if (!hasOwnFlags) return loadModule(name);
  useFlags(false);
  try {
    return loadModule(name);
  } finally {
    useFlags(true);
  }
}

function loadModule(name: string): unknown {
  if (!name.startsWith('./')) return nodeRequire(name);
  const known = modules.get(name);
  if (known) return known.exports;
  const [module, file] = [{ exports: {} }, `${chunks}/${name.slice(2)}`];
  modules.set(name, module);
  compile(name, file).runInThisContext()(module.exports, load, module, file, chunks);
  return module.exports;
}

function bytecodeOf(name: string): Buffer | undefined {
  try {
    return fs.readFileSync(`${bytecode}/${name}.bin`);
  } catch {
    // There is none yet, or another user wrote it under a strict umask.
    return undefined;
  }
}

function compile(name: string, file: string): Script {
  const cachedData = bytecodeOf(name);
  const source = `(function(exports,require,module,__filename,__dirname){${fs.readFileSync(file, 'utf8')}\n})`;
  const script = new vm.Script(source, { filename: name, cachedData });
  if (!cachedData) compiledAfresh.set(name, script);
  return script;
}

/** Only what has run is compiled, so it is kept from a run that did the usual work. */
function keepBytecode(exitCode: number): void {
  if (exitCode > 1 || !process.argv.includes('review') || compiledAfresh.size === 0) return;
  useFlags(false);
  try {
    fs.mkdirSync(bytecode, { recursive: true });
    for (const [name, script] of compiledAfresh) {
      // Runs in two containers can have one process id.
      const draft = `${bytecode}/${name}.${process.pid}`;
      fs.writeFileSync(draft, script.createCachedData(), { flag: 'wx', flush: true });
      fs.renameSync(draft, `${bytecode}/${name}.bin`);
    }
  } catch {
    // The installation is another user's, and each start compiles.
  }
}

process.on('exit', keepBytecode);
process.on('worker', endShortRun);
// No timer fires while the guard works through what it has parsed.
let parsed = 0;
subscribe('counterproof:parse', (length) => {
  parsed += Number(length);
  if (parsed > SHORT_RUN_CHARACTERS) endShortRun();
});
// A grammar's lexer takes longer to optimise than it ever runs, and so does the parser itself in a small review.
subscribe('counterproof:parser-ready', stopOptimisingWasm);
subscribe('counterproof:unread-files', (count) => {
  if (process.argv.includes('review') && Number(count) <= SMALL_REVIEW_FILES) stopOptimisingWasm();
});
setTimeout(endShortRun, SHORT_RUN_MS).unref();
load(`./${MAIN_CHUNK}`);
useFlags(true);
