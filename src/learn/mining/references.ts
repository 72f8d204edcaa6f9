// The ways that people spell a commit or a pull request.

export type Reference = { written: string } & (
  | { type: 'commit'; prefix: string }
  /** `project` is `owner/name`, where it is spelled out. */
  | { type: 'pull'; number: number; project?: string }
);

const ADDRESS = /https?:\/\/[^\s<>()[\]"'`]*[^\s<>()[\]"'`.,;:!?]/;
const COMMIT = /(?:[\w.-]+\/[\w.-]+@)?[0-9a-f]{6,64}(?![\w/-]|\.\w)/;
const NUMBER = /(?:(?:[\w.-]+\/[\w.-]+|PR|MR)?[#!]|GH-|(?:PR|MR|pull request) )\d+\b/;
const SPELLING = new RegExp(`${ADDRESS.source}|(?<![\\w/#&@.-])(?:${COMMIT.source}|${NUMBER.source})`, 'gi');

function read(written: string): Reference | undefined {
  const spelled = written.toLowerCase();
  const inAddress = /^http.*(?:\/commits?\/|\/\+\/|[?;&](?:id|h)=)([0-9a-f]{7,64})\b/.exec(spelled);
  const prefix = (inAddress ?? /^(?:[^:]*@)?([0-9a-f]+)$/.exec(spelled))?.[1];
  if (prefix) return { written, type: 'commit', prefix };
  const [, project, number] = spelled.startsWith('http')
    ? (/([^/]+\/[^/]+?)(?:\/-)?\/(?:pulls?|merge_requests|pull-requests)\/(\d+)\b/.exec(spelled) ?? [])
    : (/^(?:(.+\/.+)[#!])?\D*(\d+)$/.exec(spelled) ?? []);
  return number ? { written, type: 'pull', number: Number(number), project } : undefined;
}

/** Words such as "defaced" and plain numbers are spelled like commits. `isKnown` tells them apart. */
export type IsKnown = (prefix: string) => boolean;

const isMeant = (reference: Reference, isKnown: IsKnown) =>
  reference.type === 'pull' ||
  /^(?=.*\d)(?=.*[a-f]).{7}|^[a-f]{8}|.{15}/.test(reference.prefix) ||
  isKnown(reference.prefix);

/** Replaces each reference, and each other address, with what `by` makes of it. */
export const replaceReferences = (text: string, isKnown: IsKnown, by: (reference?: Reference) => string): string =>
  text.replace(SPELLING, (written) => {
    const reference = read(written);
    if (!reference) return by();
    return isMeant(reference, isKnown) ? by(reference) : written;
  });

export const referencesIn = (text: string): Reference[] =>
  (text.match(SPELLING) ?? []).flatMap((written) => read(written) ?? []);

/**
 * Whether a pull request is this project's. The remotes say so. A fork or a mirror has another address than the one
 * that its messages cite, so the most cited project counts too, unless a remote gives the repository another name.
 */
export function ownProjects(remotes: readonly string[], cited: readonly string[]): (project?: string) => boolean {
  const own = remotes.flatMap(
    (address) =>
      /^(?:https?:|ssh:|git:|[\w.-]+@).*[/:]([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec(address.toLowerCase())?.[1] ?? [],
  );
  const counts = new Map<string, number>();
  for (const project of cited) counts.set(project, (counts.get(project) ?? 0) + 1);
  const [usual] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const nameOf = (project: string) => project.split('/')[1];
  if (usual && (own.length === 0 || own.some((project) => nameOf(project) === nameOf(usual)))) own.push(usual);
  return (project) => project === undefined || own.includes(project);
}
