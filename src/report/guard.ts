import { type GuardResult, type GuardVerdict, MAX_SIGNALS } from '../domain/signal.ts';
import { count, showPath } from '../util/text.ts';
import { inert, joinBlocks, painter, type Screen, type Style, wrap } from './terminal-text.ts';

const VERDICTS: Record<GuardVerdict, [title: string, style: Style]> = {
  weakened: ['Weakened', ['bold', 'red']],
  unknown: ['Unknown', ['bold', 'yellow']],
  preserved: ['Preserved', ['bold', 'green']],
  inert: ['Inert', ['bold', 'green']],
};

function reasonFor({ verdict, signals, unknown, changedFiles, typesChanged }: GuardResult): string {
  const files = count(changedFiles, 'changed file');
  if (verdict === 'weakened')
    return `${signals.length === MAX_SIGNALS ? 'the first ' : ''}${count(signals.length, 'signal')} in ${files}.`;
  if (verdict === 'unknown') return `${unknown.length} of ${files} could not be judged.`;
  if (verdict === 'preserved') return `no check is weaker in ${files}.`;
  if (changedFiles === 0)
    return 'no file changed. Uncommitted work counts only with --worktree, or once staged with --staged.';
  return `only ${typesChanged ? 'types, comments' : 'comments'} and layout differ in ${files}.`;
}

/** Each signal, and then what could not be judged, as blocks of lines. */
export function signalBlocks(
  { signals, unknown }: Pick<GuardResult, 'signals' | 'unknown'>,
  { color, columns }: Screen,
): string[][] {
  const paint = painter(color);
  const labelled = (label: string, text: string) =>
    wrap(text, Math.max(40, Math.min(columns, 110) - 11)).map(
      (line, at) => `   ${paint('dim', (at === 0 ? label : '').padEnd(7))} ${line}`,
    );
  const blocks = signals.map(({ kind, title, path, line, side, before, now, certain }) => [
    `${paint(['bold', certain ? 'red' : 'yellow'], kind)} ${paint('bold', inert(title))}`,
    `   ${paint('cyan', inert(`${showPath(path)}:${line}`))}${side === 'base' ? paint('dim', ' (before the change)') : ''}`,
    ...labelled('Before', before),
    ...labelled('Now', now),
  ]);
  const unchecked = unknown.map(({ path, reason }) => inert(`  ${showPath(path)}: ${reason}`));
  return unchecked.length > 0 ? [...blocks, [paint('bold', 'Not judged'), ...unchecked]] : blocks;
}

/** The verdict comes last, where the cursor ends up. */
export function renderGuard(result: GuardResult, screen: Screen): string {
  const [title, style] = VERDICTS[result.verdict];
  const blocks = [...signalBlocks(result, screen), [`${painter(screen.color)(style, title)}: ${reasonFor(result)}`]];
  return `${joinBlocks(blocks)}\n`;
}
