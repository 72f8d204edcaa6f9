// Five deliveries a pull request, late, twice and out of order, through a killed worker and a restart of the database.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { submit } from '../../test/support/model.js';
import { payloadOf, until } from '../../test/support/service.js';
import { fileOf, stage } from './stage.mjs';

const [DELIVERIES_EACH, MS_BETWEEN_PULLS, MAX_MS_TO_PUSH, MAX_MS_LATE] = [5, 400, 3000, 3000];
const [MODEL_MS, DOWN_MS, LOCK_WAIT_MS] = [300, 2000, 1_500_000];

let seed = 1;
const random = () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
};

const isFaulty = (number) => number % 10 === 0;

function tally(names) {
  const counts = {};
  for (const name of names.toSorted()) counts[name] = (counts[name] ?? 0) + 1;
  return Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(', ');
}

/** For each head of one pull request: how long before it is pushed, and how late each of its deliveries is. */
function planOf(number) {
  const plan = Array.from({ length: 1 + (number % 3) }, () => ({ waitMs: random() * MAX_MS_TO_PUSH, lateMs: [] }));
  for (let sent = 0; sent < DELIVERIES_EACH; sent++) plan[sent % plan.length].lateMs.push(random() * MAX_MS_LATE);
  return plan;
}

export async function load(postgres, count) {
  const plans = Array.from({ length: count }, (_, at) => planOf(at + 1));
  let onAsked;
  const world = await stage(
    postgres,
    plans.map(({ length }) => length),
    async ({ pass, text, headers }) => {
      await onAsked?.(headers);
      await sleep(MODEL_MS);
      const number = Number(/src\/part(\d+)\.js/.exec(text)[1]);
      const place = { path: fileOf(number), startLine: 3, endLine: 3, quote: 'step / size' };
      const finding = {
        ...place,
        severity: 'P1',
        title: 'A size of zero divides by zero',
        explanation: 'It gives Infinity.',
      };
      return pass === 'general' && isFaulty(number) ? submit([finding]) : undefined;
    },
  );
  const { hub, heads, workers } = world;
  for (const name of ['first', 'second', 'third']) await world.addWorker(2, name);
  const sender = new Worker(new URL('sender.mjs', import.meta.url), { workerData: world.server.url });
  await once(sender, 'message');
  const answers = [];
  sender.on('message', (answer) => answers.push(answer));

  async function live(pull) {
    for (const [push, { waitMs, lateMs }] of plans[pull.number - 1].entries()) {
      if (push > 0) {
        await sleep(waitMs);
        pull.head.sha = heads[pull.number - 1][push];
        hub.bare.git('update-ref', `refs/pull/${pull.number}/head`, pull.head.sha);
      }
      const payload = payloadOf(pull, push > 0 ? 'synchronize' : 'opened');
      // Of a head's deliveries, the second repeats the first's id, and a third has one of its own.
      for (const [at, afterMs] of lateMs.entries())
        sender.postMessage({ id: `${pull.number}-${push}-${at >> 1}`, payload, afterMs });
    }
  }
  const down = {};
  async function restart() {
    down.from = Date.now();
    await postgres.stop();
    await sleep(DOWN_MS);
    await postgres.start();
    down.until = Date.now();
  }
  let killed;
  const killWhileItAsks = ({ authorization }) => {
    if (authorization === 'Bearer first') killed ??= workers[0].stop('SIGKILL');
  };

  const [startedAt, lives] = [Date.now(), []];
  for (let opened = 0; opened < count; opened++) {
    if (opened === count >> 2) onAsked = killWhileItAsks;
    if (opened === count >> 1) lives.push(restart());
    lives.push(live(world.open()));
    await sleep(MS_BETWEEN_PULLS);
  }
  await Promise.all(lives);
  await until('every delivery is answered', () => answers.length === count * DELIVERIES_EACH);
  await until('no job is left', () => sleep(1000).then(world.isIdle), LOCK_WAIT_MS);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  await Promise.all([sender.terminate(), world.close()]);

  const verdicts = hub.pulls.map(({ number, head }) => {
    const reviews = hub.reviews.filter(({ pull, commit_id }) => pull === number && commit_id === head.sha).length;
    const { conclusion } = hub.checkRuns.findLast(({ head_sha }) => head_sha === head.sha) ?? {};
    if (reviews !== 1) return reviews === 0 ? 'lost' : 'posted twice';
    return conclusion === (isFaulty(number) ? 'failure' : 'success') ? 'right' : 'with a wrong check';
  });
  const whileUp = answers.filter(({ sentAt, ms }) => sentAt + ms < down.from || sentAt > down.until);
  const times = whileUp.map(({ ms }) => ms).sort((a, b) => a - b);
  const percentile = (share) => times[Math.ceil(times.length * share) - 1];
  const isAccepted = ({ result }) => result === 'queued' || result === 'duplicate';
  return [
    [
      `${answers.length} deliveries over ${count} pull requests, in ${seconds} s`,
      tally(answers.map(({ result }) => result)),
      whileUp.every(isAccepted),
    ],
    [
      'faults',
      `${killed ? 'one' : 'no'} worker of three killed mid-review, database down for ${down.until - down.from} ms`,
      Boolean(killed),
    ],
    ['jobs', tally(world.jobs().map(({ outcome }) => outcome))],
    ['every final head has exactly one verdict', tally(verdicts), verdicts.every((one) => one === 'right')],
    ["requests outside GitHub's description", world.forge.violations.length, world.forge.violations.length === 0],
    [
      `acknowledged within 100 ms at the 99th percentile, of ${times.length} with the database up`,
      [0.5, 0.99, 1].map((share) => `p${share * 100} ${percentile(share).toFixed(1)} ms`).join(', '),
      percentile(0.99) <= 100,
    ],
  ];
}
