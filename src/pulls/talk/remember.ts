// Proposes a lesson. Reviews read lessons from the default branch alone, so it instructs nothing until it is merged.
import { posix } from 'node:path';
import { dayAfter, LESSONS_PATH, type Lesson, USUAL_DAYS } from '../../domain/lesson.ts';
import { globMatcher } from '../../domain/paths.ts';
import { withLesson } from '../../infra/config/lessons.ts';
import { isTurnedDown } from '../../infra/forge/forge.ts';
import { commitOf, patchBetween, pushNewBranch, treeWith } from '../../infra/git/remote/offer.ts';
import { codeBlock, codeSpan, paragraphs } from '../../report/markdown-text.ts';
import { openChange } from '../../review/evidence/change.ts';
import { lessonsAt } from '../../review/evidence/lessons.ts';
import { listChange } from '../../review/evidence/listing.ts';
import { unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { CannotRun } from '../../util/errors.ts';
import { count, withoutInvisible } from '../../util/text.ts';
import type { PinnedChange } from '../host.ts';
import type { Request } from '../read/commands.ts';
import type { PullRequestView } from '../read/view.ts';
import { respond } from './respond.ts';

const MAX_LESSON_LENGTH = 2000;
const MAX_PATHS = 8;

const literal = (path: string) => path.replace(/[*?[\]{}\\]|^!/g, '\\$&');

/** The folders that hold these files, or their parents where those are many. A file in the root stands for itself. */
function globsAround(files: string[]): string[] {
  const at = (depth: number) =>
    unique(
      files.map((file) =>
        file.includes('/')
          ? `${literal(posix.dirname(file).split('/').slice(0, depth).join('/'))}/**`
          : `/${literal(file)}`,
      ),
    );
  return [Infinity, 2, 1].map(at).find(({ length }) => length <= MAX_PATHS) ?? [];
}

/** `for src/pay/**, docs: TEXT` names its paths. "For money: use cents" names none, since no file is called so. */
export function scopeOf(words: string, files: string[], nearby: string[]): Pick<Lesson, 'paths' | 'text'> {
  const [, list = '', rest = ''] = /^(?:for|in)\s+([^\s:,]+(?:,\s*[^\s:,]+)*):\s*(.*)$/is.exec(words) ?? [];
  const named = list.replaceAll('`', '').match(/(?:\{[^}]*\}|[^,\s])+/g) ?? [];
  const unmatched = named.find((glob) => !files.some(globMatcher([glob.replace(/^!/, '') || glob])));
  if (unmatched && /[/*]/.test(list)) throw new CannotRun(`no file matches \`${unmatched}\``);
  return named.length > 0 && !unmatched ? { paths: named, text: rest } : { paths: globsAround(nearby), text: words };
}

async function lessonIn(request: Request, { objects, pin }: PinnedChange): Promise<Lesson> {
  const { remark, place } = request;
  const nearby = place ? [place.path] : (await objects.changes(pin.mergeBase, pin.head)).map(({ path }) => path);
  const trees = await Promise.all([pin.head, (pin.authority ?? pin).base].map((one) => objects.entries(one)));
  const files = trees.flatMap((entries) => [...entries.keys()]);
  const { maskKnown } = await openChange(await listChange(objects, pin, []));
  const said = await maskKnown(withoutInvisible(request.text.replaceAll('\r\n', '\n')));
  const { paths, text } = scopeOf(said, files, nearby);
  if (!text.trim()) throw new CannotRun('say what to remember: `/counterproof remember Amounts are in cents`');
  if (text.length > MAX_LESSON_LENGTH)
    throw new CannotRun(`a lesson may have ${count(MAX_LESSON_LENGTH, 'character')}`);
  if (paths.length === 0) throw new CannotRun('say where it applies: `/counterproof remember for src/**: TEXT`');
  const words = text.toLowerCase().match(/[a-z\d]{1,15}/g) ?? [];
  return {
    ...{ id: [...words.slice(0, 4), digest(text, paths).slice(0, 4)].join('-'), paths },
    ...{ expires: dayAfter(new Date(remark.createdAt), USUAL_DAYS), text, source: `${remark.author}, ${remark.url}` },
  };
}

export async function remember(view: PullRequestView, request: Request, change: PinnedChange): Promise<void> {
  const { host, pull } = view;
  const { repository, forge } = host;
  const { objects, pin } = change;
  const { base, baseName } = pin.authority ?? pin;
  const lesson = await lessonIn(request, change);
  // It refuses a file that is a link, or is misnamed.
  await lessonsAt(objects, base, baseName);
  const entry = (await objects.entries(base)).get(LESSONS_PATH);
  const text = withLesson(entry && (await objects.blob(entry.id)).bytes, lesson, `${LESSONS_PATH} on ${baseName}`);
  const title = `Add the review lesson ${lesson.id}`;
  const tree = await treeWith(repository, base, LESSONS_PATH, text);
  const commit = await commitOf(repository, { tree, parent: base, message: title, at: request.remark.createdAt });

  const scope = `for ${lesson.paths.map(codeSpan).join(', ')}, until ${lesson.expires}`;
  const { branch: head, refusal } = await pushNewBranch(repository, commit, 'lesson');
  if (refusal) host.notice(`Note: ${head} could not be pushed: ${refusal}`);
  const body = [
    `${codeSpan(request.remark.author)} asked in [${forge.referenceTo(pull.number)}](<${request.remark.url}>) that reviews remember this, ${scope}:`,
    paragraphs(lesson.text),
    'Reviews follow it once this is merged. Edit its text, paths or expiry here first, if they need it.',
  ].join('\n\n');
  const opened = refusal
    ? undefined
    : await forge
        .openPull({ base: pull.defaultBranch, head, title, body })
        .catch((error) => (isTurnedDown(error) ? undefined : Promise.reject(error)));

  const proposal = `It would apply ${scope}, and instructs nothing until it is merged into ${codeSpan(baseName)}.`;
  if (opened)
    return respond(
      view,
      request,
      `Proposed as a lesson in [${forge.referenceTo(opened.number)}](<${opened.url}>). ${proposal}`,
    );
  const lead = refusal
    ? 'This token cannot push a branch, so here is the lesson as a patch for `git apply --ignore-whitespace`.'
    : `This token cannot open a pull request. The lesson is on the branch ${codeSpan(head)}, and here as a patch.`;
  await respond(
    view,
    request,
    `${lead} ${proposal}\n\n${codeBlock(await patchBetween(objects, base, commit), 'diff')}`,
  );
}
