const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';
const PATHS = {
  good: `${RING}M8 12.5l2.7 2.7L16 9.5`,
  bad: `${RING}M9 9l6 6M15 9l-6 6`,
  warn: `${RING}M12 7.5v5.5M12 16.3v.2`,
  info: `${RING}M12 7v5l3 2`,
  accent: `${RING}M8 12h8M13 9l3 3-3 3`,
  plain: `${RING}M8.5 12h7`,
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5L20 20',
  tray: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  chart: 'M4 4v16h16M9 16v-4M13 16V8M17 16v-6',
  dark: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5',
  light:
    'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M19 5l-1.4 1.4M5 19l1.4-1.4M19 19l-1.4-1.4',
  leave: 'M10 4H5v16h5M10 12h10M16 8l4 4-4 4',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
