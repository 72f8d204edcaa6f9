import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import { useEffect, useRef } from 'react';
import { Fold, Table } from '../parts/bits.tsx';
import { Some } from '../parts/paging.tsx';
import { useTheme } from '../theme.ts';
import { dayName, type Label } from '../words.ts';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

interface Props {
  name: string;
  days: string[];
  series: { label: Label; values: number[] }[];
  format(value: number): string;
  isCount?: boolean;
}

/** Stacked bars by day, with the same figures in a table. */
export function DailyChart({ name, days, series, format, isCount }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const legend = useRef<HTMLUListElement>(null);
  const { theme } = useTheme();
  // biome-ignore lint/correctness/useExhaustiveDependencies: the colours come from the page, and change with its theme
  useEffect(() => {
    if (!canvas.current || !legend.current) return;
    const swatches = [...legend.current.querySelectorAll('i')].map((one) => getComputedStyle(one).backgroundColor);
    const { color, borderColor, fontFamily } = getComputedStyle(legend.current);
    const ticks = { color, font: { family: fontFamily, size: 11 } };
    const axis = { stacked: true, border: { display: false } };
    const chart = new Chart(canvas.current, {
      type: 'bar',
      data: {
        labels: days.map(dayName),
        datasets: series.map(({ label: [label], values: data }, index) => ({
          ...{ label, data, backgroundColor: swatches[index] },
          ...{ borderRadius: 2, maxBarThickness: 36 },
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: 'index', intersect: false },
        plugins: {
          tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(Number(raw))}` } },
        },
        scales: {
          x: { ...axis, grid: { display: false }, ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 24 } },
          y: {
            ...axis,
            grid: { color: borderColor },
            ticks: {
              ...ticks,
              maxTicksLimit: 5,
              precision: isCount ? 0 : undefined,
              callback: (value) => format(+value),
            },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [days, series, format, isCount, theme]);

  const rows = days
    .map((day, index) => ({ day, figures: series.map(({ values }) => values[index] ?? 0) }))
    .filter(({ figures }) => figures.some(Boolean))
    .map(({ day, figures }) => [day, ...figures.map(format)]);
  return (
    <>
      <div className="chart">
        <canvas ref={canvas} role="img" aria-label={`${name}. The table below has the figures.`} />
      </div>
      <ul className="legend" ref={legend}>
        {series.map(({ label: [text, tone] }) => (
          <li key={text}>
            <i className={`swatch ${tone}`} /> {text}
          </li>
        ))}
      </ul>
      <Fold summary="As a table">
        <Some of={rows.reverse()} step={31}>
          {(some) => <Table head={['Day', ...series.map(({ label: [text] }) => text)]} rows={some} />}
        </Some>
      </Fold>
    </>
  );
}
