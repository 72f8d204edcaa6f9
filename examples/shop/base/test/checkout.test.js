import assert from 'node:assert/strict';
import test from 'node:test';
import { amountDue } from '../src/checkout.js';

test('members save a tenth', () => {
  assert.equal(amountDue(1000, { isMember: true }), 900);
});
