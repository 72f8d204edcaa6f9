export const DEPTHS = ['quick', 'normal', 'thorough'] as const;
export type Depth = (typeof DEPTHS)[number];
