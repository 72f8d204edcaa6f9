import type { Dialect } from '../site.ts';
import { REPOSITORY_NAME } from './shapes.ts';

/** Gitea's Actions set GitHub's variables, so only the API's path shows which forge they name. */
export const GITEA_API = /\/api\/v1$/;

const repositoryAt = (path: string) => REPOSITORY_NAME.exec(path.split('/').slice(-2).join('/'))?.[0];

export const dialect: Omit<Dialect, 'accept' | 'pageSize'> = {
  apiPathOf: (repository) => `/repos/${repository}`,
  repositoryVariable: 'GITHUB_REPOSITORY',
  repositoryForm: 'OWNER/NAME',
  repositoryAt,
  pullAt(path) {
    const [, name = '', number] = path.match(/\/([^/]+\/[^/]+)\/pulls?\/([1-9]\d{0,9})(?:[/.]|$)/) ?? [];
    return { repository: repositoryAt(name), number: Number(number) };
  },
};
