// What a server is asked to do. It only says which pull request to look at: all else is read from the forge.

/** A repository, as its forge names it. */
export interface RepositorySource {
  /** The `kind` of its adapter. */
  forge: string;
  /** It outlasts a rename and a transfer, and is never given to another. */
  id?: number;
  /** Its full name, of any number of parts. */
  slug: string;
  cloneUrl?: string;
  /** Of the app that has access to it. */
  installation?: number;
}

/** The commits that a merge queue made for a pull request. */
export interface MergeGroup {
  base: string;
  head: string;
  headRef: string;
}

export interface ReviewJob {
  /** The key of the repository's records. */
  repository: string;
  source: RepositorySource;
  number: number;
  group?: MergeGroup;
  /** The head that the delivery announced. */
  head?: string;
  /** Who wrote, edited or deleted the comment that asked for it. */
  commenter?: string;
  /** Judge it though the last verdict seems current. */
  isForced?: boolean;
}

/** Jobs with the same key run one at a time. */
export const queueKeyOf = ({ repository, number }: ReviewJob): string => `${repository}#${number}`;
