// The few GraphQL operations in use, known by their field names. No schema checks these.
import { Rejection } from './hub.js';
import { submittedComments } from './reviews.js';

const failure = (type, message) => ({ data: null, errors: [{ type, message }] });

export function graphql(hub, caller, { query, variables }) {
  if (!hub.settings.hasGraphql) throw new Rejection(404, 'Not Found');
  if (!caller.login) throw new Rejection(401, 'This endpoint requires you to be authenticated.');
  if (/\bviewer\b/.test(query)) return { data: { viewer: { login: caller.login } } };
  if (/\breviewThreads\b/.test(query)) {
    return { data: { repository: { pullRequest: { reviewThreads: threadsPage(hub, variables) } } } };
  }
  const field = query.match(/\b(un)?resolveReviewThread\b/)?.[0];
  if (!field) return failure('UNKNOWN', 'The fake does not know this operation');
  if (!caller.writes.includes('contents')) return failure('FORBIDDEN', 'Resource not accessible by integration');
  const first = hub.reviewComments.find(({ id }) => `PRRT_${id}` === variables.threadId);
  if (!first) return failure('NOT_FOUND', 'Could not resolve to a node');
  first.isResolved = field === 'resolveReviewThread';
  return { data: { [field]: { thread: { id: variables.threadId, isResolved: first.isResolved } } } };
}

function threadsPage(hub, { number, after = '0' }) {
  const comments = submittedComments(hub, number);
  const firsts = comments.filter((comment) => !comment.in_reply_to_id);
  const end = Number(after) + 100;
  const nodes = firsts.slice(Number(after), end).map(({ id, isResolved = false }) => ({
    id: `PRRT_${id}`,
    isResolved,
    comments: {
      nodes: comments
        .filter((comment) => (comment.in_reply_to_id ?? comment.id) === id)
        .slice(0, 100)
        .map(({ id, created_at, lastEditedAt = null }) => ({ databaseId: id, createdAt: created_at, lastEditedAt })),
    },
  }));
  return { pageInfo: { hasNextPage: end < firsts.length, endCursor: `${end}` }, nodes };
}
