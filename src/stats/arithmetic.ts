import type { Averages, Projection } from '../domain/stats.ts';

const Z_95 = 1.959964;

/** Wilson's interval, which stays honest with few trials and with no failure among them. */
export function wilsonInterval(failures: number, trials: number): [number, number] {
  const [share, weight] = [failures / trials, Z_95 ** 2 / trials];
  const centre = (share + weight / 2) / (1 + weight);
  const spread = (Z_95 * Math.sqrt((share * (1 - share)) / trials + weight / (4 * trials))) / (1 + weight);
  return [failures === 0 ? 0 : centre - spread, failures === trials ? 1 : centre + spread];
}

export function project(averages: Averages): Projection {
  const { monthly, clearRate, reviewUsd, reviewSeconds, overheadUsd, overheadSeconds } = averages;
  const spared = monthly * clearRate;
  return {
    ...averages,
    savedUsd: reviewUsd === null || overheadUsd === null ? null : spared * reviewUsd - overheadUsd,
    savedHours: (spared * reviewSeconds - overheadSeconds) / 3600,
  };
}
