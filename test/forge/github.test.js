import { afterEach, describe, expect } from 'vitest';
import { forgeContract, useWorld } from '../support/forge-contract.js';
import { githubWorld } from '../support/github.js';

const stage = useWorld(githubWorld);
afterEach(() => expect(stage.world.violations.splice(0)).toEqual([]));

describe('the contract', () => forgeContract(stage));
