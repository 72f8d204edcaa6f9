// GitLab's replies. Only what is used is checked, and `null` arrives as left out.
import * as z from 'zod';
import { Commit, Text } from '../fields.ts';
import { NOBODY } from '../forge.ts';

/** Groups nest. It becomes part of a path. */
export const PROJECT_NAME = /^\w[\w.-]*(?:\/(?!\.\.?(?:\/|$))[\w.-]+)+$/;

export const User = z.object({ id: z.number().optional(), username: z.string(), bot: z.boolean().optional() });
export const Author = User.default({ username: NOBODY });

/** The accounts of access tokens, and service accounts. A note does not say more of its author. */
export const isBot = ({ username, bot }: z.infer<typeof User>): boolean =>
  bot ?? /^((project|group)_\d+_bot|service_account_)/.test(username);

export const Project = z.object({
  id: z.int(),
  path_with_namespace: z.string().optional(),
  default_branch: z.string().optional(),
  http_url_to_repo: z.string().optional(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().optional(),
  allow_merge_on_skipped_pipeline: z.boolean().optional(),
  ci_config_path: z.string().optional(),
});
export type Project = z.infer<typeof Project>;

/** Only a file of a named project, or one at an address, is not read from the author's branch. */
export const hasFixedCiFile = ({ ci_config_path = '' }: Project): boolean => /@|^https?:/.test(ci_config_path);

export const Pipeline = z.object({
  id: z.number(),
  project_id: z.number().optional(),
  sha: Commit,
  ref: Text,
  /** `external` for one that a status has made. */
  source: z.string().optional(),
  created_at: z.string().optional(),
});

export const MergeRequest = z.object({
  id: z.number().optional(),
  iid: z.int(),
  web_url: z.string().optional(),
  title: Text,
  description: Text,
  author: Author,
  labels: z.array(z.string()).default([]),
  draft: z.boolean().default(false),
  state: z.string().default('opened'),
  target_branch: z.string().min(1),
  source_branch: Text,
  target_project_id: z.number().optional(),
  /** Left out once a fork is deleted. */
  source_project_id: z.number().optional(),
  /** Left out until GitLab has made the first diff. */
  sha: Commit.optional(),
  merge_commit_sha: Commit.optional(),
  squash_commit_sha: Commit.optional(),
  diff_refs: z.object({ base_sha: Commit, start_sha: Commit, head_sha: Commit }).partial().optional(),
  head_pipeline: Pipeline.optional(),
});
export type MergeRequest = z.infer<typeof MergeRequest>;

export const isFork = (request: MergeRequest): boolean => request.source_project_id !== request.target_project_id;

export const refOf = (iid: number, kind: 'head' | 'merge' | 'train'): string => `refs/merge-requests/${iid}/${kind}`;
