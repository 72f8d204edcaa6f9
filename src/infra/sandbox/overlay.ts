// Older versions of bubblewrap have no overlays, and newer ones cannot ask for `volatile`, which spares a disk sync.
import fs from 'node:fs';
import path from 'node:path';
import { locate } from './folders.ts';
import type { Confinement, Launch } from './launch.ts';

/**
 * Starts the sandbox in a mount namespace in which `folder` and `home` also show what is in their lower folders.
 * Outside it they hold only what the command wrote.
 */
export function withOverlays(launch: Launch, confinement: Confinement): Launch {
  const { lower, area, user } = confinement;
  if (!lower) return launch;
  // Links spare us the escaping of commas and colons in a mount's options.
  const links = area.folder('overlays');
  // Only root may record that a lower folder was renamed. With an index, hard links would share their writes.
  const options = `volatile,index=off,${user ? 'redirect_dir=on' : 'userxattr'}`;
  const mounts = (['folder', 'home'] as const).map((name) => {
    const upper = confinement[name];
    const parts = { lowerdir: lower[name], upperdir: upper, workdir: fs.mkdtempSync(`${upper}-overlay-`) };
    for (const [part, target] of Object.entries(parts)) fs.symlinkSync(target, path.join(links, `${name}-${part}`));
    const folders = Object.keys(parts).map((part) => `${part}=${name}-${part}`);
    return `"$0" -n -t overlay -o ${folders.join()},${options} overlay ${name}-upperdir`;
  });
  // Ubuntu lets only chosen programs make a user namespace, and bubblewrap has to be one of them anyway.
  const asOwnRoot = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--dev-bind', '/', '/'];
  const unshare = user ? [locate('unshare', 'util-linux'), '--mount'] : [...launch.argv.slice(0, 1), ...asOwnRoot];
  const script = [...mounts, 'exec "$@"'].join(' && ');
  return {
    ...launch,
    cwd: links,
    argv: [...unshare, '/bin/sh', '-c', script, locate('mount', 'mount'), ...launch.argv],
  };
}
