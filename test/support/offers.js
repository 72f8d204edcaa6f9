import { FIX_CONFIG } from './conversation.js';
import { FINDING } from './fixtures.js';
import { finds } from './pull.js';
import { pullOnGitHub, withConfig } from './pull-on-github.js';

export async function reviewed(config = FIX_CONFIG, options = {}, script = finds(FINDING)) {
  const pull = await pullOnGitHub(withConfig(JSON.stringify(config), options), { isUnlimited: true });
  const { receipt } = await pull.handlePullRequest({ script });
  const branches = () => pull.world.hub.bare.git('for-each-ref', 'refs/heads');
  /** Gives the last plain answer. */
  async function ask(login, command, more) {
    await pull.say(login, `/counterproof ${command}`);
    await pull.handlePullRequest({ onlyIfNew: true, ...more });
    return (await pull.page()).answers.at(-1);
  }
  return { pull, receipt, ask, branches };
}

export function apply({ repo }, answer) {
  repo.write({ '.git/offer.patch': /```diff\n(.*?\n)```/s.exec(answer)[1] });
  repo.git('apply', '--ignore-whitespace', '--index', '.git/offer.patch');
}
