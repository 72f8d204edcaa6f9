import type { Finding } from '../domain/finding.ts';

/** Those whose key or id starts so. Where a receipt lists one key twice, the first stands for it. */
export function findingsNamed<T extends Finding>(findings: readonly T[], typed: string): T[] {
  const start = typed.trim().toLowerCase();
  const named = findings.filter(({ key, id }) => start && (key.startsWith(start) || id.startsWith(start)));
  return named.filter(({ key }, index) => named.findIndex((one) => one.key === key) === index);
}
