import * as z from 'zod';
import { globMatcher } from '../../domain/paths.ts';
import { leadingLines, showPath } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { tidy } from '../evidence/citations.ts';
import { glob, MAX_PATHS, offset, tool } from './shapes.ts';

export const findFiles = ({ head }: Change) =>
  tool({
    name: 'find_files',
    description:
      'List the files after the change that match a glob, such as src/**/*.sql. A bare name matches at any depth.',
    schema: z.object({ pattern: glob.min(1), offset }),
    async run({ pattern, offset = 0 }, maxBytes) {
      const paths = [...head.entries.keys()].filter(globMatcher([tidy(pattern) === '.' ? '**' : pattern]));
      const shown = leadingLines(paths.slice(offset, offset + MAX_PATHS).map(showPath), maxBytes);
      const next = offset + shown.length;
      const more = next < paths.length ? [`[${paths.length - next} more; go on with offset=${next}]`] : [];
      return { ok: true, text: [...shown, ...more].join('\n') || 'No files match.' };
    },
  });
