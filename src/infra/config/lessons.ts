// Reads and edits `.counterproof/lessons.yml`.
import { isUtf8 } from 'node:buffer';
import { type Document, isMap, isSeq, parseDocument, visit } from 'yaml';
import * as z from 'zod';
import { LESSON_ID, type Lesson } from '../../domain/lesson.ts';
import { CannotRun } from '../../util/errors.ts';
import { parseConfig } from './parse.ts';

const HEADING = '# Lessons for the reviewer. Each counts once it is on the base branch, and until it expires.\n';

// The last two would match nothing, and the lesson would be lost without a word.
const glob = z
  .string()
  .regex(/[^!/]/, 'a glob cannot be empty')
  .refine((text) => !/\\(\w|\*\*|\*\.)/.test(text.replaceAll('\\\\', '')), 'write / between folders')
  .refine((text) => !/\*,|\.\w+, /.test(text.replace(/\{.*\}/, '')), 'write several globs as a list: ["a/**", "b/**"]');

const entries = z.array(
  z.object({
    id: z.string().regex(LESSON_ID, 'use letters, digits and dashes, such as tenant-scope'),
    paths: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(glob).min(1)),
    expires: z.string(),
    text: z.string().trim().min(1),
    source: z.unknown().optional(),
  }),
);

/** `label` names the file in messages. */
export function parseLessons(bytes: Uint8Array, label: string): Lesson[] {
  const whole = parseConfig(z.unknown(), bytes, label);
  if (!isUtf8(bytes)) throw new CannotRun(`${label}: is not UTF-8; save it as UTF-8`);
  if (JSON.stringify(whole.values) === '{}') return [];
  if (!Array.isArray(whole.values)) throw whole.fault([], 'expected a list, with `- id: …` starting each lesson');
  const { values, fault } = parseConfig(entries, withNumbersQuoted(bytes), label);
  return values.map(({ source, ...lesson }, index) => {
    if (values.findIndex(({ id }) => id === lesson.id) < index)
      throw fault([index, 'id'], `two lessons have the id "${lesson.id}"`);
    const expires = dayOf(lesson.expires);
    if (!expires)
      throw fault([index, 'expires'], 'expires: write a day of the calendar, year first, such as 2027-06-01');
    if (source === undefined) return { ...lesson, expires };
    return { ...lesson, expires, source: typeof source === 'string' ? source : JSON.stringify(source) };
  });
}

const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');

/** Nothing here is a number, though a commit's id may look like one: 0012345678, 1234567e89. Lines stay in place. */
function withNumbersQuoted(bytes: Uint8Array): Uint8Array {
  const text = textOf(bytes);
  let [quoted, done] = ['', 0];
  visit(parseDocument(text), {
    Scalar(_, { value, type, range }) {
      if (typeof value !== 'number' || type !== 'PLAIN' || !range) return;
      quoted += `${text.slice(done, range[0])}"${text.slice(range[0], range[1])}"`;
      done = range[1];
    },
  });
  return Buffer.from(quoted + text.slice(done));
}

/** Only with the year first, since 01/06/2027 is two different days. */
function dayOf(written: string): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d.*)?$/i.exec(written.trim()) ?? [];
  const spelled = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return z.iso.date().safeParse(spelled).success ? spelled : undefined;
}

export function withLesson(bytes: Uint8Array | undefined, lesson: Lesson, label: string): string {
  if (bytes && parseLessons(bytes, label).some(({ id }) => id === lesson.id))
    throw new CannotRun(`${label} already has a lesson "${lesson.id}"`);
  const text = edit(bytes ?? Buffer.from(HEADING), (document) => {
    const list = isSeq(document.contents) ? document.contents : document.createNode<unknown[]>([]);
    if (list.items.length === 0) list.flow = false;
    list.add(document.createNode(lesson));
    document.contents = list;
  });
  // Once committed, a file that cannot be read would stop every review.
  parseLessons(Buffer.from(text), label);
  return text;
}

export function withExpiry(bytes: Uint8Array, index: number, expires: string): string {
  return edit(bytes, (document) => {
    const lesson = document.get(index);
    if (!isMap(lesson)) return;
    // Other lessons may share this day by an alias, and they keep it.
    const [shared, day] = [lesson.get('expires', true), lesson.get('expires')];
    visit(document, {
      Alias: (_, alias) => (alias.resolve(document) === shared ? document.createNode(day) : undefined),
    });
    lesson.set('expires', expires);
  });
}

/** Keeps the file's comments and line ends, and the spelling of what looks like a number. */
function edit(bytes: Uint8Array, change: (document: Document) => void): string {
  const document = parseDocument(textOf(bytes), {
    customTags: (tags) => tags.filter((tag) => typeof tag === 'string' || !/:(int|float)$/.test(tag.tag)),
  });
  change(document);
  const edited = document.toString({ lineWidth: 0 });
  return Buffer.from(bytes).includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited;
}
