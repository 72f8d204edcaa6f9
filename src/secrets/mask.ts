import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { KnownSecrets, MASK } from './known-secrets.ts';
import { findNamedValues } from './named-values.ts';
import { findPrivateKeys } from './private-keys.ts';
import { isPlaceholder } from './randomness.ts';
import { findByShape } from './shapes.ts';
import type { SecretSpan } from './span.ts';

export { MASK };

export interface Secret {
  line: number;
  kind: string;
  certain: boolean;
  value: string;
}

export interface Masked {
  /** Has the same lines as the original. */
  text: string;
  secrets: Secret[];
}

// It keeps a record of every rule run on every file.
secretLintProfiler.setEnabled(false);

// `filter-comments` would let a comment in the change turn masking off. Our own rules stand in for the others.
const LEFT_OUT = /-(filter-comments|privatekey|gcp|basicauth|database-connection-string)$/;
const RULES = rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule }));

async function findBySecretlint(text: string, path: string): Promise<SecretSpan[]> {
  const { messages } = await lintSource({
    source: { content: text, filePath: path || 'text', contentType: 'text' },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  return messages.flatMap(({ ruleId, range: [from, to], data }) => {
    // The aws and npm rules report the secret's length at the start of its name, so find the reported value itself.
    const reported = Object.values(data ?? {}).find((value) => typeof value === 'string' && value.length === to - from);
    const whole = typeof reported === 'string' ? reported : text.slice(from, to);
    const value = /[^\s"'`();]+/.exec(whole)?.[0];
    const start = value ? text.indexOf(value, from) : -1;
    if (!value || start < 0) return [];
    const kind = `${ruleId.replace('@secretlint/secretlint-rule-', '')} credential`;
    return [{ start, end: start + value.length, kind, certain: !isPlaceholder(value) && !value.includes('_test_') }];
  });
}

/** Masks a whole text. Slice only afterwards: a slice of a private key does not look like one. */
export async function maskSecrets(text: string, path = ''): Promise<Masked> {
  const spans = [
    ...(await findBySecretlint(text, path)),
    ...findPrivateKeys(text),
    ...findByShape(text),
    ...findNamedValues(text, path),
  ];
  spans.sort((a, b) => a.start - b.start || Number(b.certain) - Number(a.certain));

  const secrets: Secret[] = [];
  let [masked, copied, line] = ['', 0, 1];
  for (const { start, end, kind, certain } of spans) {
    if (start >= copied) {
      const before = text.slice(copied, start);
      line += before.split('\n').length - 1;
      masked += before + MASK;
      secrets.push({ line, kind, certain, value: text.slice(start, end) });
    }
    copied = Math.max(copied, end);
  }
  return { text: new KnownSecrets().add(secrets).mask(masked + text.slice(copied)), secrets };
}

export const maskText = async (text: string): Promise<string> => (await maskSecrets(text)).text;
