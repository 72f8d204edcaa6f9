// Hands each key, one for a pull request, to one worker at a time. It may forget a key, since the stored jobs are offered again.

export interface QueueClaim {
  queueKey: string;
  /** Keeps the claim alive. False once it has lapsed, and another may have the key. */
  renew(): Promise<boolean>;
  release(): Promise<void>;
}

export interface Queue {
  /** A key that is waiting already keeps its place. */
  offer(queueKeys: string[]): Promise<void>;
  take(): Promise<QueueClaim | undefined>;
  close(): Promise<void>;
}

/** For one process. */
export function memoryQueue(): Queue {
  const [waiting, taken] = [new Set<string>(), new Set<string>()];
  return {
    async offer(queueKeys) {
      for (const queueKey of queueKeys) waiting.add(queueKey);
    },
    async take() {
      const queueKey = [...waiting].find((one) => !taken.has(one));
      if (queueKey === undefined) return undefined;
      waiting.delete(queueKey);
      taken.add(queueKey);
      return { queueKey, renew: async () => true, release: async () => void taken.delete(queueKey) };
    },
    close: async () => {},
  };
}
