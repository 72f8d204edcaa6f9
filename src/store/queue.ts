// Hands each lane to one worker at a time. It may forget a lane, since the stored wishes are offered again.

export interface Claim {
  lane: string;
  /** Keeps the claim alive. False once it has lapsed, and another may have the lane. */
  renew(): Promise<boolean>;
  release(): Promise<void>;
}

export interface Queue {
  /** A lane that is waiting already keeps its place. */
  offer(lanes: string[]): Promise<void>;
  take(): Promise<Claim | undefined>;
  close(): Promise<void>;
}

/** For one process. */
export function memoryQueue(): Queue {
  const [waiting, taken] = [new Set<string>(), new Set<string>()];
  return {
    async offer(lanes) {
      for (const lane of lanes) waiting.add(lane);
    },
    async take() {
      const lane = [...waiting].find((one) => !taken.has(one));
      if (lane === undefined) return undefined;
      waiting.delete(lane);
      taken.add(lane);
      return { lane, renew: async () => true, release: async () => void taken.delete(lane) };
    },
    close: async () => {},
  };
}
