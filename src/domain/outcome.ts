export const OUTCOMES = ['confirmed', 'false-positive', 'duplicate', 'accepted-risk', 'unresolved'] as const;
export type Outcome = (typeof OUTCOMES)[number];
