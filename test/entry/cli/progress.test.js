import { expect, it, onTestFinished, vi } from 'vitest';
import { ProgressDisplay } from '../../../src/entry/cli/progress.ts';

it('shows on a terminal what each pass is doing while it runs', () => {
  const written = [];
  const terminal = { isTTY: true, columns: 200, write: (text) => written.push(text) };
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
  const stderr = vi.spyOn(process, 'stderr', 'get').mockReturnValue(terminal);
  const display = new ProgressDisplay();
  stderr.mockRestore();
  onTestFinished(() => {
    display.stop();
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });

  for (const pass of ['general', 'security']) display.report({ type: 'pass-started', pass });
  display.report({ type: 'pass-activity', pass: 'general', text: 'thinking' });
  vi.advanceTimersByTime(100);
  expect(written.at(-1)).toContain('Running general (thinking), security;');

  display.report({ type: 'pass-activity', pass: 'general', text: 'grep' });
  vi.advanceTimersByTime(100);
  expect(written.at(-1)).toContain('Running general (grep), security;');
});
