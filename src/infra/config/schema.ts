import * as z from 'zod';
import { DEPTHS } from '../../domain/depth.ts';
import { API_PROVIDERS, isKnownAgent, modelNameProblem, parseAgentName } from '../../domain/model-name.ts';
import { EFFORTS } from '../../domain/pass.ts';

import { agentsConfig } from './agents.ts';
import { pullRequestConfig } from './pulls.ts';
import { recheckKeys } from './recheck.ts';
import { taskConfig } from './tasks.ts';

export const MIN_CONTEXT_TOKENS = 8000;
export const RESERVED_PASS_NAMES = ['general', 'second-look', 'verifier', 'proof', 'implementer', 'static'];

const model = z.string().superRefine((name, context) => {
  const message = modelNameProblem(name);
  if (message) context.addIssue({ code: 'custom', message });
});

const repositoryModel = model.refine((name) => {
  const named = parseAgentName(name);
  return !named || isKnownAgent(named.agent);
}, 'a repository can name only a built-in agent: a command of your own is named by a flag or in your own config file');

const globs = z.array(z.string().regex(/[^!/]/, 'a glob cannot be empty'));

const regExp = z.string().superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch {
    context.addIssue({ code: 'custom', message: 'not a valid regular expression' });
  }
});

const lens = z.strictObject({
  enabled: z.boolean().optional().describe('false turns the lens off.'),
  paths: globs.optional().describe('The lens runs when one of these changes. Replaces the default paths.'),
  content: regExp.optional().describe('It also runs when a changed line matches this regular expression.'),
  prompt: z.string().optional().describe('What to look for. A lens of your own needs one.'),
});

const lensName = z
  .string()
  .regex(/^[a-z][a-z0-9-]*$/)
  .refine((name) => !RESERVED_PASS_NAMES.includes(name));

const gate = z.strictObject({
  name: z.string(),
  run: z.string().describe('A command for sh -c.'),
  stage: z.enum(['handoff', 'integration']).optional().describe('handoff, unless it says otherwise.'),
  paths: globs.optional().describe('The gate runs only when one of these changes.'),
  network: z.boolean().optional().describe('true lets the gate use the network.'),
});

const host = z
  .string()
  .refine(
    (text) => /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d+)?$/i.test(text) && URL.canParse(`http://${text}`),
    'give a host such as github.com, *.example.com or localhost:8080, without https:// or a path',
  );

const variableNames = z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'give the name of a variable, without its value'));

const shared = (model: z.ZodType<string>) => ({
  ...recheckKeys,
  model: model.optional().describe('PROVIDER/ID, such as anthropic/claude-sonnet-5-5.'),
  models: z.record(z.string(), model).optional().describe('A model for one pass: general, verifier or a lens.'),
  fallback: z
    .union([model, z.array(model)])
    .optional()
    .describe('Models that take over a pass, in order, after an outage or a safety refusal.'),
  effort: z.enum(EFFORTS).optional().describe('How hard the model reasons.'),
  efforts: z.record(z.string(), z.enum(EFFORTS)).optional().describe('The effort for one pass.'),
  outputTokens: z
    .int()
    .min(500)
    .optional()
    .describe('The limit on one reply, thinking included. It grows after a cut.'),
  contextTokens: z.int().min(MIN_CONTEXT_TOKENS).optional().describe("The model's context size."),
  budget: z
    .strictObject({
      tokens: z.int().positive().optional().describe('Input and output tokens for one review.'),
      usd: z.number().positive().optional().describe('Dollars for one review.'),
      minutes: z.number().positive().max(1440).optional().describe('Time for one review.'),
      steps: z.int().min(2).optional().describe('Model replies in one pass.'),
    })
    .optional(),
  depth: z.enum(DEPTHS).optional().describe('How much a review spends. normal, unless it says otherwise.'),
  remarks: z.boolean().optional().describe('false leaves out remarks, such as on a missing test.'),
  proofs: z
    .boolean()
    .optional()
    .describe('false stops every review from running commands, and from writing and running proofs.'),
  tasks: taskConfig(model).optional(),
  concurrency: z.int().min(1).max(64).optional().describe('Passes that run at once.'),
  exclude: globs.optional().describe('Files to leave out of the diff. They are listed as excluded.'),
  rules: z
    .array(z.strictObject({ paths: globs, text: z.string() }))
    .optional()
    .describe('Guidance for the reviewer, given when a matching file changes.'),
  lenses: z
    .record(lensName, lens)
    .optional()
    .describe('Changes to security, data and product, and lenses of your own.'),
  limits: z
    .strictObject({
      minutes: z.number().positive().max(1440).optional().describe('Time for one command.'),
      memoryMb: z.int().min(64).max(1e7).optional().describe('Memory of all its processes.'),
      processes: z.int().min(16).max(1e6).optional().describe('Its processes and threads.'),
      outputMb: z.number().positive().max(100).optional().describe('What it may print.'),
    })
    .optional()
    .describe('Limits for the setup and for each gate.'),
});

export const repositoryConfig = z.strictObject({
  ...shared(repositoryModel),
  pullRequests: pullRequestConfig.optional(),
  setup: z
    .string()
    .optional()
    .describe("The command that prepares a checkout for gates, proofs and a reviewer's commands."),
  gates: z.array(gate).optional().describe("The project's own checks. A review never runs them."),
});

export const userConfig = z.strictObject({
  ...shared(model),
  agents: agentsConfig(variableNames).optional(),
  endpoints: z.partialRecord(z.enum(API_PROVIDERS), z.string()).optional().describe("A provider's address."),
  headers: z
    .partialRecord(z.enum(API_PROVIDERS), z.record(z.string().regex(/^[\w-]+$/), z.string()))
    .optional()
    .describe("More headers for a provider's requests."),
  silenceSeconds: z.number().positive().max(86_400).optional().describe('How long a model may send nothing.'),
  notify: z.string().optional().describe('A command for sh -c, run when a task needs a person.'),
  sandbox: z
    .strictObject({
      env: variableNames.optional().describe('Variables that the setup and the gates get.'),
      setupEnv: variableNames.optional().describe('Variables that only the setup gets, such as a registry token.'),
      setupHosts: z.array(host).optional().describe('Hosts that the setup may reach, besides your package registries.'),
      read: z
        .array(z.string().regex(/^~?\/./, 'a path starts with / or ~/'))
        .optional()
        .describe('More files and folders that the sandbox may read.'),
    })
    .optional(),
});

export type UserConfig = z.infer<typeof userConfig>;
export type RepositoryConfig = z.infer<typeof repositoryConfig>;
export type GateConfig = z.infer<typeof gate>;
export type LensConfig = z.infer<typeof lens>;

export const repositoryJsonSchema = (): object => ({
  title: 'Counterproof repository settings',
  ...z.toJSONSchema(repositoryConfig, { target: 'draft-7' }),
});
