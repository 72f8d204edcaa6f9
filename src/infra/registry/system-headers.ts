import fs from 'node:fs';
import { attempt } from '../../util/errors.ts';
import { confined, filesAmong, namesIn, pathsUnder } from './folders.ts';
import type { PackageFiles } from './package.ts';

const under = (folder: string, names = /./) =>
  namesIn(folder).flatMap((name) => (names.test(name) ? `${folder}/${name}` : []));

/** Real paths, in about the order that a compiler tries them. */
function includeFolders(): string[] {
  const sdks = [
    '/Library/Developer/CommandLineTools/SDKs',
    '/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs',
  ].map((folder) => `${folder}/MacOSX.sdk/usr/include`);
  const system = ['/usr/include', ...sdks];
  return [
    '/usr/local/include',
    ...under('/usr/include', /-linux-/),
    ...system,
    ...system.flatMap((folder) => under(`${folder}/c++`)),
    ...under('/usr/lib/gcc').flatMap((target) => under(target).map((version) => `${version}/include`)),
  ].flatMap((folder) => attempt(() => fs.realpathSync(folder)) ?? []);
}

/** A header such as `openssl/ssl.h`, or a folder of them. */
export function systemHeaders(name: string, roots = includeFolders()): PackageFiles | undefined {
  if (!/^\w[\w+.-]*(\/\w[\w+.-]*)*$/.test(name)) return undefined;
  const origin = "this machine's system headers, which may differ from the project's";
  for (const root of roots) {
    const found = confined(`${root}/${name}`, ...roots);
    if (!found) continue;
    const isFolder = fs.statSync(found).isDirectory();
    return { origin, files: isFolder ? filesAmong(found, pathsUnder(found), roots) : filesAmong(root, [name], roots) };
  }
  return undefined;
}
