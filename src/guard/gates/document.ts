export interface Document {
  value?: unknown;
  /** Equal for two texts that differ only in comments and layout. */
  shape?: string;
  error?: { line: number; problem: string };
  duplicates: { key: string; line: number; firstLine: number }[];
}
