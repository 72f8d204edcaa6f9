// Long lists come in parts. The keyboard goes on at the start of the new part.
import { type MouseEvent, type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import { whole } from '../words.ts';

function goOnAt(element: HTMLElement | null | undefined): void {
  const start = element?.querySelector<HTMLElement>(':scope > summary') ?? element;
  if (!start) return;
  if (start.tabIndex < 0) start.tabIndex = -1;
  start.focus({ preventScroll: true });
}

function firstAddedTo(parent: Node, change: () => void): HTMLElement | undefined {
  const observer = new MutationObserver(() => {});
  observer.observe(parent, { childList: true, subtree: true });
  flushSync(change);
  const added = observer.takeRecords().flatMap(({ addedNodes }) => [...addedNodes]);
  observer.disconnect();
  return added.find((node) => node instanceof HTMLElement);
}

/** The first `step` items, and a button for the next. */
export function Some<Item>({ of, step, children }: { of: Item[]; step: number; children(some: Item[]): ReactNode }) {
  const [shown, setShown] = useState(step);
  const showMore = ({ currentTarget }: MouseEvent) =>
    goOnAt(firstAddedTo(currentTarget.parentNode as Node, () => setShown(shown + step)));
  return (
    <>
      {children(of.slice(0, shown))}
      {of.length > shown && (
        <button type="button" className="more" onClick={showMore}>
          Show more ({whole(of.length - shown)} left)
        </button>
      )}
    </>
  );
}

const toTheTop = ({ currentTarget }: MouseEvent) => goOnAt(currentTarget.closest<HTMLElement>('section, main'));

/** Takes each link's name and address. One with no address is left out. */
export const Pager = ({ links }: { links: Record<string, string | false | null | undefined> }) => (
  <div className="pager">
    {Object.entries(links).map(
      ([name, href]) =>
        href && (
          <a key={name} className="button" href={href} onClick={toTheTop}>
            {name}
          </a>
        ),
    )}
  </div>
);
