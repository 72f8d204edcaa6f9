import type { TranscriptEntry } from '../domain/pass.ts';
import type { PassLog } from '../domain/receipt.ts';

function renderEntry(entry: TranscriptEntry): string {
  if (entry.role === 'tool') return `--- ${entry.tool} ${entry.ok ? 'returned' : 'refused'}\n${entry.text}`;
  if (entry.role !== 'assistant') return `--- ${entry.role}\n${entry.text}`;
  const { inputTokens, outputTokens, costUsd } = entry.usage;
  const cost = costUsd === null ? '' : `, $${costUsd.toFixed(4)}`;
  const calls = entry.calls.map(({ tool, input }) => `${tool} ${JSON.stringify(input)}`);
  return [`--- model (${inputTokens} tokens in, ${outputTokens} out${cost})`, entry.text, ...calls]
    .filter(Boolean)
    .join('\n');
}

/** Plain text. The caller makes it safe for where it goes. */
export const renderTranscripts = (logs: readonly PassLog[]): string =>
  logs
    .map(({ name, model, status, transcript }, index) =>
      [`=== Pass ${index + 1}: ${name}, ${model}, ${status}`, ...transcript.map(renderEntry)].join('\n'),
    )
    .join('\n\n');
