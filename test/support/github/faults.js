/**
 * Makes requests fail, or lets a test act around one.
 *
 * Which: `operation` (an OpenAPI id such as `pulls/create-review`, or `graphql` or `git`), or `match(request)`; from
 * the `nth` that matches, `times` times.
 * When: `before` or `after` it is stored.
 * How: `status` (502) with `message` and `headers`; `retryAfter` seconds, which is a 403; or `drop` the connection.
 * `run(request)` is awaited at that point. Alone, it lets the request succeed.
 */
export function faultOf({ operation, match = () => true, nth = 1, times = 1, when = 'before', run, ...how }) {
  let seen = 0;
  return {
    strikes(request) {
      if (request.operation !== (operation ?? request.operation) || !match(request)) return false;
      return ++seen >= nth && seen < nth + times;
    },
    async around(perform, request) {
      const reply = when === 'after' ? await perform() : undefined;
      await run?.(request);
      if (run && Object.keys(how).length === 0) return reply ?? perform();
      return failureOf(how);
    },
  };
}

function failureOf({ status = 502, message = 'Server Error', headers, retryAfter, drop }) {
  if (retryAfter === undefined) return { status, headers, drop, body: { message } };
  const body = { message: 'You have exceeded a secondary rate limit.' };
  return { status: 403, headers: { 'retry-after': retryAfter }, body };
}
