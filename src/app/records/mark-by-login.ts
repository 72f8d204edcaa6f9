// A signed-in person's mark counts as far as their comment on the pull request would.
import { isSerious } from '../../domain/finding.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { Forge, Permission, PullRequest } from '../../infra/forge/forge.ts';
import { type Marking, newMark } from '../../learn/cases/marking.ts';
import { isSameLogin } from '../../pulls/read/conversation.ts';
import { authorsRefusal } from '../../pulls/read/directives.ts';
import { numberIn } from '../../pulls/read/pinning.ts';

export interface MarkSigner {
  login: string;
  permission: Permission;
}

export async function markByLogin(
  marking: Marking,
  { login, permission }: MarkSigner,
  forge: Forge,
  authorsMayDismiss: (pull: PullRequest) => Promise<boolean | undefined>,
): Promise<Mark | { refused: string }> {
  const { receipt, finding, outcome } = marking;
  const mark: Mark = { ...(await newMark(marking, login)), isByLogin: true };
  const number = numberIn(receipt.headName);
  if (!number || !dismisses(outcome) || permission === 'admin') return mark;
  const pull = await forge.pull(number);
  if (!isSameLogin(login, pull.author) || (await authorsMayDismiss(pull))) return mark;
  return isSerious(finding) ? { refused: authorsRefusal(finding) } : { ...mark, minorOnly: true };
}
