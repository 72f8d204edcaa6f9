const Z_95 = 1.959964;

/** Wilson's 95% interval, which stays honest with few trials and with no hit among them. */
export function wilsonInterval(hits: number, trials: number): [number, number] {
  const [share, weight] = [hits / trials, Z_95 ** 2 / trials];
  const centre = (share + weight / 2) / (1 + weight);
  const spread = (Z_95 * Math.sqrt((share * (1 - share)) / trials + weight / (4 * trials))) / (1 + weight);
  return [hits === 0 ? 0 : centre - spread, hits === trials ? 1 : centre + spread];
}
