import type { Averages, Projection } from '../domain/stats.ts';

export function project(averages: Averages): Projection {
  const { monthly, clearRate, reviewUsd, reviewSeconds, overheadUsd, overheadSeconds } = averages;
  const spared = monthly * clearRate;
  return {
    ...averages,
    savedUsd: reviewUsd === null || overheadUsd === null ? null : spared * reviewUsd - overheadUsd,
    savedHours: (spared * reviewSeconds - overheadSeconds) / 3600,
  };
}
