export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /** The shape alone shows that this is a credential. */
  certain: boolean;
  /** Likely enough to hide, but not to report. */
  maskOnly?: boolean;
}
