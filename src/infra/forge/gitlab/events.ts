// What a webhook's payload asks for. A server gets it as a delivery, and a triggered pipeline as a file.
import * as z from 'zod';
import type { RepositorySource, ReviewJob } from '../../../domain/job.ts';
import { withoutNulls } from '../../../util/collections.ts';
import { CannotRun } from '../../../util/errors.ts';
import { deservesLook, OUR_MARKER } from '../comment-events.ts';
import { Text } from '../fields.ts';
import { Author, isBot, PROJECT_NAME } from './shapes.ts';

const Kind = z.object({ object_kind: z.string() });
const Iid = z.int().positive();
const Payload = z.object({
  project: z.object({
    id: z.int().optional(),
    path_with_namespace: z.string().regex(PROJECT_NAME),
    git_http_url: z.string().optional(),
  }),
  user: Author,
  ref: Text,
  environment: Text,
  merge_request: z.object({ iid: Iid, target_project_id: z.int().optional() }).optional(),
  object_attributes: z
    .object({
      id: z.number().optional(),
      iid: Iid.optional(),
      action: z.string().optional(),
      status: Text,
      last_commit: z.object({ id: z.string() }).partial().optional(),
      /** The head before a push. */
      oldrev: z.string().optional(),
      note: Text,
      type: Text,
      system: z.boolean().default(false),
      internal: z.boolean().default(false),
    })
    .prefault({}),
});
type Payload = z.infer<typeof Payload>;

export interface GitLabEvent {
  kind: string;
  /** Left out where it asks for nothing. */
  job?: Omit<ReviewJob, 'repository'>;
  /** GitLab does not say whether a push was forced. A trigger puts its own ref in place of the `branch`. */
  pushed?: { source: RepositorySource; branch?: string };
  /** It brings a head that may not have been judged. */
  isNewHead?: boolean;
  /** In place of the delivery's own. */
  id?: string;
}

function isWorthALook({ object_attributes: { action, note, type, system, internal }, user }: Payload): boolean {
  if (system || internal) return false;
  // GitLab does not say what an edit replaced, and that may have been a command.
  if (action === 'update') return !OUR_MARKER.test(note);
  return deservesLook({ isNew: true, body: note, mayBeReply: type !== '', isFromBot: isBot(user) });
}

export function readEvent(json: string): GitLabEvent {
  const body = parse(json);
  const kind = Kind.safeParse(body).data?.object_kind;
  if (kind === undefined) throw new CannotRun('the body is no event of GitLab: it has no object_kind');
  if (!['merge_request', 'note', 'pipeline', 'push', 'deployment'].includes(kind)) return { kind };
  const { data, error } = Payload.safeParse(body);
  if (!data) throw new CannotRun(`the ${kind} event's ${error.issues[0]?.path.join('.')} is missing or malformed`);

  const { project, user, merge_request, object_attributes: attributes } = data;
  const source = { forge: 'gitlab', id: project.id, slug: project.path_with_namespace, cloneUrl: project.git_http_url };
  if (kind === 'push') return { kind, pushed: { source, branch: /^refs\/heads\/(.+)/.exec(data.ref)?.[1] } };
  if (kind === 'deployment') {
    // So the job "counterproof wait" asks for a look. A trigger replaces the ref, which would name the merge request.
    const number = Number(/^counterproof\/([1-9]\d{0,9})$/.exec(data.environment)?.[1]);
    return { kind, job: number ? { source, number } : undefined };
  }
  if (kind === 'merge_request') {
    const { iid: number, action = 'update', oldrev, last_commit } = attributes;
    if (!number) throw new CannotRun("the merge_request event's object_attributes.iid is missing or malformed");
    if (!/^(open|reopen|update|close|merge)$/.test(action)) return { kind };
    const job = { source, number, head: last_commit?.id, isForced: action === 'reopen' };
    return { kind, job, isNewHead: action.endsWith('open') || oldrev !== undefined };
  }
  // A fork's pipeline names a merge request of the project that it was forked from.
  if (!merge_request || (project.id && (merge_request.target_project_id ?? project.id) !== project.id)) return { kind };
  const job = { source, number: merge_request.iid };
  // A new pipeline lacks our status, and may be a merge train's. It may become the head pipeline only after its first
  // event. Our own status moves it too, so each of its states counts once.
  if (kind === 'pipeline') return { kind, job, id: `pipeline ${project.id} ${attributes.id} ${attributes.status}` };
  return { kind, job: isWorthALook(data) ? { ...job, commenter: user.username } : undefined };
}

function parse(json: string): unknown {
  try {
    return withoutNulls(JSON.parse(json));
  } catch {
    throw new CannotRun('the body is not JSON');
  }
}
