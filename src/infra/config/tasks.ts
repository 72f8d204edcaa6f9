import * as z from 'zod';

export interface TaskSettings {
  implementer: string[];
  reviewer: string[];
  maxRounds: number;
  budget: { tokens: number; usd?: number };
  steps: number;
  minutes: number;
  land: 'commit' | 'pull-request';
}

export function taskConfig(model: z.ZodType<string>) {
  const models = z.union([model, z.array(model)]).optional();
  return z
    .strictObject({
      implementer: models.describe('The model that writes. In a list, each takes over at the usage limit of the last.'),
      reviewer: models.describe('The model that reviews, or a list. It must be of another family.'),
      maxRounds: z.int().min(1).optional().describe('How often the implementer may have one task.'),
      budget: z
        .strictObject({
          tokens: z.int().positive().optional().describe('Input and output tokens for one task, reviews included.'),
          usd: z.number().positive().optional().describe('Dollars for one task, reviews included.'),
        })
        .optional(),
      steps: z.int().min(2).optional().describe("The implementer's replies in one round."),
      minutes: z.number().positive().max(1440).optional().describe("The implementer's time in one round."),
      land: z.enum(['commit', 'pull-request']).optional().describe('What becomes of an approved task.'),
    })
    .describe('Tasks, which run and fix start.');
}

type TaskConfig = z.infer<ReturnType<typeof taskConfig>>;

/** The first that names a setting wins. */
export function resolveTaskSettings(configs: readonly (TaskConfig | undefined)[]): TaskSettings {
  const first = <T>(read: (config: TaskConfig) => T | undefined) =>
    configs.map((config) => config && read(config)).find((value) => value !== undefined);
  return {
    implementer: [first(({ implementer }) => implementer) ?? []].flat(),
    reviewer: [first(({ reviewer }) => reviewer) ?? []].flat(),
    maxRounds: first(({ maxRounds }) => maxRounds) ?? 8,
    budget: { tokens: first(({ budget }) => budget?.tokens) ?? 30_000_000, usd: first(({ budget }) => budget?.usd) },
    steps: first(({ steps }) => steps) ?? 100,
    minutes: first(({ minutes }) => minutes) ?? 60,
    land: first(({ land }) => land) ?? 'commit',
  };
}
