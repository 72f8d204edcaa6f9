// Bundles the command and the dashboard's pages with their dependencies, and gathers the grammars and licences that ship with it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import esbuild from 'esbuild';
import { trimDependencies } from './trim-dependencies.mjs';

const GRAMMARS = {
  'node_modules/@repomix/tree-sitter-wasms/out': 'c c_sharp cpp go java javascript php python ruby rust tsx typescript',
  'node_modules/@tree-sitter-grammars/tree-sitter-kotlin': 'kotlin',
};

// The CommonJS build of jsonc-parser loads its parts in a way that cannot be bundled.
const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };

// A CommonJS package that is imported dynamically becomes a chunk with only a default export. The clouds' libraries
// load these that way, and expect their named exports.
const namedExports = {
  name: 'named-exports',
  setup(bundler) {
    bundler.onResolve({ filter: /^(@aws-sdk\/|@smithy\/|https-proxy-agent$)/ }, ({ kind, path: name, importer }) =>
      kind === 'dynamic-import' ? { path: createRequire(importer).resolve(name), namespace: 'named' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'named' }, ({ path: file }) => ({
      contents: `export { ${Object.keys(createRequire(file)(file))} } from ${JSON.stringify(file)};`,
      resolveDir: path.dirname(file),
    }));
  },
};

export async function build() {
  fs.rmSync('dist', { recursive: true, force: true });
  const metafile = await bundleProduct();

  const loader = await esbuild.build({
    entryPoints: ['src/review/proofs/node-loader.ts'],
    outfile: 'dist/node-loader.cjs',
    bundle: true,
    minify: true,
    // Node prints the line that threw an error.
    lineLimit: 120,
    platform: 'node',
    target: 'node18',
    alias,
    metafile: true,
  });

  writeTypes();

  const pages = await esbuild.build({
    entryPoints: ['web/index.html', 'web/icon.svg', 'web/main.tsx'],
    outdir: 'dist/web',
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    // Its build for browsers writes to `innerHTML`, which the pages' policy forbids.
    alias: { 'decode-named-character-reference': './node_modules/decode-named-character-reference/index.js' },
    loader: { '.html': 'copy', '.svg': 'copy' },
    metafile: true,
  });

  fs.cpSync('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/grammars/runtime.wasm');
  for (const [folder, names] of Object.entries(GRAMMARS)) {
    for (const name of names.split(' ')) fs.cpSync(`${folder}/tree-sitter-${name}.wasm`, `dist/grammars/${name}.wasm`);
  }
  fs.writeFileSync(
    'dist/THIRD-PARTY-LICENSES.txt',
    licences([metafile.inputs, loader.metafile.inputs, pages.metafile.inputs, GRAMMARS].flatMap(Object.keys)),
  );
}

/** Only ES modules can be split into chunks, and only scripts can be loaded from bytecode, so each chunk is converted. */
async function bundleProduct() {
  const forNode = { platform: 'node', target: 'node20.19' };
  const { metafile, outputFiles } = await esbuild.build({
    ...forNode,
    entryPoints: ['src/entry/cli/main.ts', 'src/index.ts'],
    outdir: 'dist/chunks',
    entryNames: '[name]-[hash]',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    external: ['libsql'],
    plugins: [namedExports, trimDependencies],
    // Its ES module declares a `require` of its own, which would hide the chunk's.
    alias: { ...alias, 'web-tree-sitter': createRequire(import.meta.url).resolve('web-tree-sitter') },
    metafile: true,
    write: false,
  });
  fs.mkdirSync('dist/chunks', { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path: file, text }) => {
      const url = "const __url=require('node:url').pathToFileURL(__filename).href;";
      const { code } = await esbuild.transform(text, {
        ...forNode,
        format: 'cjs',
        minify: true,
        supported: { 'dynamic-import': false },
        define: { 'import.meta.url': '__url' },
        banner: `'use strict';${text.includes('import.meta.url') ? url : ''}`,
      });
      // Each export is a getter, which slows every call into the chunk. Ours never change.
      const isOurs = Object.keys(metafile.outputs[`dist/chunks/${path.basename(file)}`].inputs).every((one) =>
        one.startsWith('src/'),
      );
      const plain = ";module.exports=Object.defineProperty({...module.exports},'__esModule',{value:true});";
      fs.writeFileSync(file, isOurs && !text.includes('__esm(') ? code + plain : code);
    }),
  );

  const chunkOf = (source) => Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === source);
  const [library, { exports }] = chunkOf('src/index.ts');
  fs.writeFileSync(
    'dist/index.js',
    `import library from './chunks/${path.basename(library)}';\nexport const { ${exports.join(', ')} } = library;\n`,
  );
  await esbuild.build({
    ...forNode,
    entryPoints: ['src/entry/cli/start.ts'],
    outfile: 'dist/counterproof.js',
    define: { MAIN_CHUNK: JSON.stringify(path.basename(chunkOf('src/entry/cli/main.ts')[0])) },
  });
  fs.chmodSync('dist/counterproof.js', 0o755);
  return metafile;
}

/** Only the declarations that the library's own refer to. The others name packages that a user does not have. */
function writeTypes() {
  const emit = '--noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir . --outDir dist/all-types';
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...emit.split(' ')], { stdio: ['ignore', 2, 2] });
  const needed = new Set(['index.d.ts']);
  for (const file of needed) {
    const text = fs.readFileSync(`dist/all-types/src/${file}`, 'utf8');
    for (const [, name] of text.matchAll(/['"](\.[^'"]+)\.ts['"]/g)) needed.add(path.join(file, '..', `${name}.d.ts`));
    fs.mkdirSync(path.dirname(`dist/types/${file}`), { recursive: true });
    fs.writeFileSync(`dist/types/${file}`, text.replace(/\.ts(['"])/g, '.js$1'));
  }
  fs.rmSync('dist/all-types', { recursive: true });
}

function licences(files) {
  const folders = new Set(files.flatMap((file) => file.match(/^(?!named:).*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const texts = fs
      .readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => fs.readFileSync(path.join(folder, file), 'utf8'));
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}
