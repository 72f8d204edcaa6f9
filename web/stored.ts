import { useSyncExternalStore } from 'react';

/** A text that outlasts a reload and is shared between tabs. Unlike a cookie, it belongs to this port alone. */
export function stored(name: string) {
  const key = `counterproof.${name}`;
  const get = () => localStorage.getItem(key);
  return {
    get,
    useValue: () => useSyncExternalStore(onStorage, get),
    set(value: string | null) {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
      dispatchEvent(new Event('storage'));
    },
  };
}

export const listenTo = (target: EventTarget, type: string) => (listener: () => void) => {
  target.addEventListener(type, listener);
  return () => target.removeEventListener(type, listener);
};

const onStorage = listenTo(window, 'storage');
