// What Node loads in the sandbox before a program, so that it imports the project as a bundler would.

const SHARED = `const fs = require('node:fs');
const path = require('node:path');
const { createRequire } = require('node:module');
const { aliases } = require('./project.json');
const root = process.env.ROOT;

exports.NEEDS_COMPILING = /\\.([cm]?ts|[jt]sx)$/;

// The project's own compiler knows JSX and decorators. Without one, there is a version with its types blanked out.
exports.compile = (file) => {
  const source = fs.readFileSync(file, 'utf8');
  const installed = (name) => { try { return createRequire(file)(name); } catch {} };
  const esbuild = installed('esbuild');
  const loader = file.endsWith('x') ? 'tsx' : 'ts';
  if (esbuild) return esbuild.transformSync(source, { loader, jsx: 'automatic', target: 'es2022', sourcemap: 'inline', sourcefile: file }).code;
  const ts = installed('typescript');
  const compilerOptions = { module: 'preserve', target: 'es2022', jsx: 'react-jsx', inlineSourceMap: true };
  if (ts?.transpileModule && ts.ModuleKind.Preserve) return ts.transpileModule(source, { fileName: file, compilerOptions }).outputText;
  const blanked = path.join(__dirname, 'blanked', path.relative(root, file));
  return fs.existsSync(blanked) ? fs.readFileSync(blanked, 'utf8') : source;
};

exports.find = (specifier, importer) => {
  const aliased = aliases.flatMap(([pattern, target]) => {
    const [start, end = ''] = pattern.split('*');
    const fits = pattern.includes('*') ? specifier.startsWith(start) && specifier.endsWith(end) : specifier === pattern;
    return fits ? path.join(root, target.replace('*', specifier.slice(start.length, specifier.length - end.length))) : [];
  });
  const endings = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
  return (/^[./]/.test(specifier) ? [path.resolve(path.dirname(importer), specifier)] : aliased)
    .flatMap((name) => [name, name.replace(/\\.([cm]?)js(x?)$/, '.$1ts$2'), name.replace(/\\.js$/, '.tsx'),
      ...endings.map((ending) => name + ending), ...endings.map((ending) => name + '/index' + ending)])
    .find((name) => fs.existsSync(name) && fs.statSync(name).isFile());
};
`;

const HOOKS = `import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import shared from './shared.cjs';

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    const found = context.parentURL?.startsWith('file:') && shared.find(specifier, fileURLToPath(context.parentURL));
    if (!found) throw error;
    return next(pathToFileURL(found).href, context);
  }
}

export async function load(url, context, next) {
  const file = url.startsWith('file:') ? fileURLToPath(url) : '';
  if (file.endsWith('.json')) return next(url, { ...context, importAttributes: { type: 'json' } });
  // A bundler takes a module for one, whatever package.json says.
  const isModule = /^(?!.*\\/node_modules\\/).*\\.js$/.test(file) && /^export\\s/m.test(fs.readFileSync(file, 'utf8'));
  if (!shared.NEEDS_COMPILING.test(file)) return next(url, isModule ? { ...context, format: 'module' } : context);
  const source = shared.compile(file);
  const isCommon = /\\b(module\\.exports|exports\\.\\w+) *=/.test(source) && !/^\\s*(import|export)\\b/m.test(source);
  return { format: isCommon ? 'commonjs' : 'module', source, shortCircuit: true };
}
`;

const PRELOAD = `import fs from 'node:fs';
import Module from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import shared from './shared.cjs';

Error.stackTraceLimit = 50;
const [mark, write] = [process.env.HOME + '/' + process.env.MARK, fs.writeFileSync];
globalThis.counterproofMark = () => {
  globalThis.counterproofMark = undefined;
  write(mark, '');
};
// What a required module imports would bypass the hooks, so such a module is imported beforehand.
globalThis.counterproofRequire = async (url, names) => {
  const [require, imported] = [Module.createRequire(url), new Map()];
  for (const name of names) {
    const file = shared.find(name, fileURLToPath(url)) ?? '';
    if (shared.NEEDS_COMPILING.test(file) && /\\bfrom\\s*["']/.test(fs.readFileSync(file, 'utf8')))
      imported.set(name, await import(pathToFileURL(file)));
  }
  return Object.assign((name) => imported.get(name) ?? require(name), require);
};
process.on('uncaughtExceptionMonitor', (error) => fs.writeSync(2, '\\nUncaught ' + (error?.name ?? 'value') + '\\n'));
for (const ending of ['.ts', '.tsx', '.cts', '.jsx'])
  Module._extensions[ending] = (module, file) => module._compile(shared.compile(file), file);
Module.register('./hooks.mjs', import.meta.url);
`;

export const NODE_LOADER = { 'shared.cjs': SHARED, 'hooks.mjs': HOOKS, 'preload.mjs': PRELOAD };
