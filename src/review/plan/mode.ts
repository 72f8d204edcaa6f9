import type { Mode } from '../../domain/receipt.ts';
import type { Ledger, Setup } from '../../domain/state.ts';

/** Past this, studying what moved takes longer than reading the change again. */
export const MAX_MOVED_OUTSIDE = 1000;

/** How this head relates to the one that was last reviewed. */
export interface Update {
  movedOutside: number;
  isDescendant: boolean;
  sharesFiles: boolean;
  /** The merge base's tree is another, and replaying the old patch on it gives the new head's tree. */
  isSamePatchOnNewBase: boolean;
}

export interface ModeFacts {
  hasModel: boolean;
  isForced: boolean;
  hasHistory: boolean;
  whyNoLedger?: string;

  ledger?: Pick<Ledger, 'receiptId' | 'fingerprint' | 'setup'>;
  fingerprint: string;
  /** Today's, for the files of the earlier review. A new file may bring guidance of its own. */
  setup: Setup;
  /** A pass is still owed something, or a finding its verification. */
  isUnfinished: boolean;
  /** Asked only where it decides. `undefined` where the earlier revisions are gone. */
  update(): Promise<Update | undefined>;
}

const SETUP_NAMES: Record<keyof Setup, string> = {
  reviewer: "the reviewer's own code",
  prompts: 'the prompts or lenses',
  models: 'the model',
  guidance: 'the guidance',
  lessons: 'the lessons',
  context: 'the depth or the context settings',
};

export async function chooseMode(facts: ModeFacts): Promise<{ mode: Mode; modeReason: string }> {
  const { ledger, setup } = facts;
  const full = (modeReason: string) => ({ mode: 'full' as const, modeReason });
  if (!facts.hasModel) return full('no model is named, so no earlier reading counts');
  if (facts.isForced) return full('a full review was asked for');
  if (!ledger && facts.whyNoLedger) return full(facts.whyNoLedger);
  if (!ledger)
    return full(facts.hasHistory ? 'no record says what the last review read' : 'the first review of this change');

  const last = `review ${ledger.receiptId}`;
  const changed = (Object.keys(SETUP_NAMES) as (keyof Setup)[]).filter((part) => setup[part] !== ledger.setup[part]);
  if (changed.length > 0)
    return full(`${changed.map((part) => SETUP_NAMES[part]).join(' and ')} changed since ${last}`);
  if (facts.fingerprint === ledger.fingerprint) {
    return facts.isUnfinished
      ? { mode: 'incremental', modeReason: `continues ${last} with what it left unread, failed or unverified` }
      : { mode: 'reused', modeReason: `the patch, the tree and the setup are those of ${last}` };
  }

  const update = await facts.update();
  if (!update) return full(`the revisions of ${last} are no longer in the repository`);
  if (update.movedOutside > MAX_MOVED_OUTSIDE)
    return full(`more than ${MAX_MOVED_OUTSIDE} files outside the change moved since ${last}`);
  if (update.isSamePatchOnNewBase)
    return { mode: 'integration', modeReason: `the base moved since ${last}, and the patch is the same` };
  if (!update.isDescendant && !update.sharesFiles)
    return full(`the history was rewritten, and shares no changed file with ${last}`);
  return { mode: 'incremental', modeReason: `the patch changed since ${last}` };
}
