import path from 'node:path';
// The package's manager is one global with proxies of its own. This is the stateless part that writes the profile.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import type { Confinement, Launch } from './launch.ts';

const SYSTEM = `/bin /sbin /usr/bin /usr/sbin /usr/lib /usr/libexec /usr/share /usr/local/Cellar /usr/local/opt
  /usr/local/lib /dev /System/Library /System/Cryptexes /System/Volumes/Preboot /Library/Apple /Library/Developer
  /Library/Frameworks /Library/Java /Applications/Xcode.app /private/etc/ssl /private/etc/hosts /private/var/select
  /private/var/db/timezone /private/var/db/dyld /private/var/run/resolv.conf`.split(/\s+/);

/** The runtime lets a command read everything unless told otherwise, so all is denied first. */
export function seatbelt({ argv, folder, home, area, readable, network }: Confinement): Launch {
  const tmp = area.file('tmp');
  const git = path.join(folder, '.git');
  const command = wrapCommandWithSandboxMacOS({
    // It would set TMPDIR to a folder that all its sandboxes share.
    command: quote(['exec', '/usr/bin/env', `TMPDIR=${tmp}`, ...argv]),
    needsNetworkRestriction: !network,
    readConfig: { denyOnly: ['/', git], allowWithinDeny: [...SYSTEM, ...readable, folder, home, tmp] },
    writeConfig: {
      allowOnly: [folder, home, tmp, area.file('output'), '/dev/null', '/dev/fd'],
      denyWithinAllow: [git],
    },
    binShell: '/bin/sh',
  });
  return { argv: ['/bin/sh', '-c', `exec ${command}`], cwd: folder, home, tmp };
}
