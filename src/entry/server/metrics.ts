// No label names a repository, since the metrics are served without a token.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name: `counterproof_${name}`, help, registers: [registry] });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ ...named(name, help), labelNames });
  return {
    registry,
    deliveries: counter('deliveries_total', 'Webhook deliveries, by what became of them.', 'result'),
    deliverySeconds: new Histogram(named('delivery_seconds', 'Time to answer a delivery.')),
    jobs: counter('jobs_total', 'Jobs that this process ran, by how they ended.', 'outcome'),
    jobSeconds: new Histogram({
      ...named('job_seconds', 'Time that a job took.'),
      buckets: [1, 5, 15, 30, 60, 120, 300, 900, 1800],
    }),
    running: new Gauge(named('jobs_running', 'Jobs under way in this process.')),
    backlog: new Gauge(named('pulls_waiting', 'Pull requests with work that is not finished, on any worker.')),
    reviews: counter('reviews_total', 'Reviews that this process made.', 'verdict', 'mode'),
    tokens: counter('tokens_total', 'Tokens that those reviews used.', 'kind'),
    dollars: counter('cost_usd_total', 'What those reviews cost, where the price is known.'),
  };
}
