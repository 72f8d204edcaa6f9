import { once } from 'node:events';
import fs from 'node:fs';
import { start } from '../../support/cli.js';

const CHROMIUM = process.env.CHROMIUM_BINARY ?? '/usr/bin/chromium';

export const hasChromium = fs.existsSync(CHROMIUM);

export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-lcd-text'] });
}

/** The built command's dashboard, with the link that it printed. */
export async function startUi(repo, env) {
  const child = start(repo, ['ui', '--json'], env);
  const [printed] = await once(child.stdout, 'data');
  const { url, error } = JSON.parse(printed);
  if (error) throw new Error(error);
  const ended = once(child, 'exit');
  const stop = () => {
    child.kill();
    return ended;
  };
  return { url, origin: new URL(url).origin, stop };
}
