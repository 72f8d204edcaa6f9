import * as z from 'zod';
import type { Tool } from '../../domain/tool.ts';
import { findFiles } from '../tools/find-files.ts';
import { grep } from '../tools/grep.ts';
import { readFile } from '../tools/read-file.ts';
import { lineNumber, offset, side, tool } from '../tools/shapes.ts';
import type { Change } from './change.ts';

/** The tools that change nothing and run nothing. */
export const readingTools = (change: Change): Tool[] => [
  readFile(change),
  findFiles(change),
  grep(change),
  history(change),
];

const history = (change: Change) =>
  tool({
    name: 'history',
    description:
      'The commits that last changed these lines, with their messages and edits. For removed lines use side "base".',
    schema: z.object({
      path: z.string(),
      startLine: lineNumber.optional(),
      endLine: lineNumber.optional(),
      side,
      offset,
    }),
    run: async (input, maxBytes) => (await import('../tools/history.ts')).showHistory(change, input, maxBytes),
  });
