import * as z from 'zod';
import type { Tool } from '../../domain/tool.ts';
import { findFiles } from '../tools/find-files.ts';
import { grep } from '../tools/grep.ts';
import { readFile } from '../tools/read-file.ts';
import { glob, lineNumber, offset, side, tool } from '../tools/shapes.ts';
import type { Change } from './change.ts';

/** The tools that change nothing and run nothing. */
export const readingTools = (change: Change): Tool[] => [
  readFile(change),
  findFiles(change),
  grep(change),
  history(change),
  readDependency(change),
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

const readDependency = (change: Change) =>
  tool({
    name: 'read_dependency',
    description:
      'The source of a locked npm, PyPI, Go or Cargo package, or a system header such as stdio.h. Lists its files, reads path, or searches for pattern.',
    schema: z.object({
      name: z.string().min(1).max(300),
      path: glob.optional(),
      pattern: z.string().max(1000).optional(),
      startLine: lineNumber.optional(),
      endLine: lineNumber.optional(),
      column: lineNumber.optional(),
      offset,
    }),
    run: async (input, maxBytes) =>
      (await import('../tools/read-dependency.ts')).readDependency(change, input, maxBytes),
  });
