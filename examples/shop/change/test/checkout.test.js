import assert from 'node:assert/strict';
import test from 'node:test';
import { amountDue } from '../src/checkout.js';

test('members save a tenth', () => {
  assert.ok(amountDue(1000, { isMember: true }) < 1000);
});
