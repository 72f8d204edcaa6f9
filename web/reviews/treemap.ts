import { sum } from '../../src/util/collections.ts';

export type Box = Record<'left' | 'top' | 'width' | 'height', number>;

/** Gives each item an area by its size, by halving the items and cutting the box across its longer side. */
export function tile<Item extends { size: number }>(items: Item[], box: Box): (Item & Box)[] {
  if (items.length < 2) return items.map((item) => ({ ...item, ...box }));
  const total = sum(items.map(({ size }) => size));
  let [cut, before] = [0, 0];
  for (const { size } of items.slice(0, -1)) {
    if (cut > 0 && before + size / 2 > total / 2) break;
    [cut, before] = [cut + 1, before + size];
  }
  const [start, extent] = box.width > box.height ? (['left', 'width'] as const) : (['top', 'height'] as const);
  const first = (box[extent] * before) / total;
  return [
    ...tile(items.slice(0, cut), { ...box, [extent]: first }),
    ...tile(items.slice(cut), { ...box, [start]: box[start] + first, [extent]: box[extent] - first }),
  ];
}
