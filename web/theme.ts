import { useSyncExternalStore } from 'react';
import { listenTo, stored } from './stored.ts';

const chosen = stored('theme');
const darkSystem = matchMedia('(prefers-color-scheme: dark)');
const onSystemChange = listenTo(darkSystem, 'change');

/** The system's, unless the person has chosen the other one. */
export function useTheme() {
  const system = useSyncExternalStore(onSystemChange, () => (darkSystem.matches ? 'dark' : 'light'));
  const theme = chosen.useValue() ?? system;
  const other: 'light' | 'dark' = theme === 'dark' ? 'light' : 'dark';
  return { theme, other, toggle: () => chosen.set(other === system ? null : other) };
}
