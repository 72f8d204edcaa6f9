import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { makeTemporary } from '../../../src/infra/temporary/folders.ts';
import { scratch } from '../../support/repo.js';

it('removes the folders of a process that has ended, and no others', () => {
  const [parent, removed] = [scratch(), []];
  const live = path.basename(makeTemporary(scratch(), 'work', () => {}));
  const dead = live.replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`);
  const ofAnotherMachine = dead.replace(/work-\w+/, 'work-00000000');
  for (const name of [live, dead, ofAnotherMachine, 'counterproof-mine']) fs.mkdirSync(path.join(parent, name));
  fs.symlinkSync(scratch(), path.join(parent, `${dead}link`));
  makeTemporary(parent, 'work', (folder) => removed.push(path.basename(folder)));
  expect(removed).toEqual([dead]);
});
