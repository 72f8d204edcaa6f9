import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isPlaceholder } from './randomness.ts';
import type { SecretSpan } from './span.ts';

// It keeps a record of every rule run on every file.
secretLintProfiler.setEnabled(false);

// `filter-comments` would let a comment in the change turn masking off. Our own rules stand in for the others.
const LEFT_OUT = /-(filter-comments|privatekey|gcp|basicauth|database-connection-string)$/;
export const RULES = rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule }));

export async function findBySecretlint(text: string, path: string): Promise<SecretSpan[]> {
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
