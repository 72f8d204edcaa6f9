// Small projects for the guard's tests to edit. Each assertion stands on a line of its own.
export const vitest = {
  'src/cart.test.ts': `import { describe, expect, it, vi } from 'vitest';
import { checkout, type Item, subtotal, summary } from './cart';
import { tax } from './tax';

const LIMIT_MS = 200;
const mug: Item = { sku: 'mug', cents: 450, qty: 3 };

describe('cart', () => {
  it('multiplies by quantity', () => {
    const total = subtotal([mug]);
    expect(total).toBe(1350);
  });

  it('sums up', () => {
    const result = summary([mug]);
    expect(result).toStrictEqual({ count: 1, label: 'mug x3' });
    expect(tax(100)).toBeCloseTo(12.5, 3);
  });

  it.each([
    [0, 0],
    [8, 1],
  ])('taxes %d', (net, due) => {
    expect(tax(net)).toBe(due);
  });

  it('refuses an empty cart', async () => {
    const send = vi.fn();
    await expect(checkout([], send)).rejects.toThrow(RangeError);
    expect(send).not.toHaveBeenCalled();
  }, 2000);

  it('is quick', () => {
    const start = performance.now();
    subtotal([mug, mug]);
    expect(performance.now() - start).toBeLessThan(LIMIT_MS);
  });
});
`,
  'src/cart.ts': `export interface Item {
  sku: string;
  cents: number;
  qty: number;
}

export const TIMEOUT_MS = 5000;

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

export function summary(items: Item[]) {
  return { count: items.length, label: \`\${items[0].sku} x\${items[0].qty}\` };
}

export async function checkout(items: Item[], send: (cents: number, ms: number) => void) {
  if (items.length === 0) throw new RangeError('empty');
  send(subtotal(items), TIMEOUT_MS);
}
`,
  'src/tax.ts': 'export const tax = (net: number) => net / 8;\n',
  'src/logo.ts': 'export const logo = (size: number) => size * 2;\n',
};

export const mocha = {
  'test/queue.spec.js': `const { expect } = require('chai');
const assert = require('node:assert');
const { Queue, load } = require('../lib/queue');

describe('Queue', function () {
  this.timeout(1000);
  let queue;
  beforeEach(() => {
    queue = new Queue(['a', 'b']);
  });

  it('pops in order', function () {
    expect(queue.pop()).to.equal('a');
    expect(queue.items).to.deep.equal(['b']);
    expect(queue.isOpen).to.be.true;
  });

  it('loads', () => {
    return load('jobs').then((loaded) => {
      assert.strictEqual(loaded.length, 2);
    });
  });

  ['x', 'y'].forEach((job) => {
    it(\`pushes \${job}\`, () => {
      assert.deepStrictEqual(queue.push(job), { size: 3, last: job });
    });
  });
});
`,
  'lib/queue.js': 'class Queue {}\nmodule.exports = { Queue, load: async () => [] };\n',
};

export const playwright = {
  'e2e/login.spec.ts': `import { expect, test } from '@playwright/test';

test.describe('login', () => {
  test('greets', async ({ page, browserName }) => {
    await page.goto('/login');
    await expect(page.getByRole('heading')).toHaveText('Welcome back');
    await expect(page.getByRole('button')).toBeVisible();
  });
});
`,
  'test/clock.test.mjs': `import assert from 'node:assert/strict';
import test from 'node:test';
import { tick } from '../clock.mjs';

test('ticks', async (t) => {
  assert.equal(tick(1), 2);
  await t.test('refuses text', () => {
    assert.throws(() => tick('a'), { name: 'TypeError', message: 'not a number' });
  });
});
`,
  'clock.mjs': 'export const tick = (n) => n + 1;\n',
};

export const python = {
  'tests/test_tax.py': `import time
import unittest
from unittest import mock

import pytest

from billing.tax import invoice, vat
from tests.limits import CPU_SECONDS


def test_food():
    assert vat(100, "food") == pytest.approx(12.0, abs=0.01)


@pytest.mark.parametrize("net, due", [(0, 0), (50, 3)])
def test_books(net, due):
    assert vat(net, "books") == due


@pytest.mark.timeout(5)
def test_negative():
    with pytest.raises(ValueError, match="negative net"):
        vat(-1, "food")


def test_speed():
    start = time.process_time()
    invoice(["food"] * 1000)
    assert time.process_time() - start < CPU_SECONDS


class InvoiceTest(unittest.TestCase):
    def setUp(self):
        self.paper = invoice(["food", "books"])

    def test_lines(self):
        self.assertEqual(self.paper.lines, ["food", "books"])
        self.assertAlmostEqual(self.paper.due, 18.0, places=4)

    def test_sends(self):
        post = mock.Mock()
        self.paper.send(post)
        post.assert_called_once_with("food, books")
`,
  'tests/limits.py': 'CPU_SECONDS = 0.5\n',
  'billing/tax.py': `RATES = {"food": 0.12, "books": 0.06}


def vat(net: float, category: str) -> float:
    """The tax due.

    >>> vat(200, "food")
    24.0
    """
    if net < 0:
        raise ValueError("negative net")
    return net * RATES[category]


def invoice(lines):
    for line in lines:
        vat(1, line)
    return lines
`,
};

export const go = {
  'post/post_test.go': `package post

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const wait = 200 * time.Millisecond

func TestCents(t *testing.T) {
	cases := []struct {
		name    string
		grams   int
		want    int
		wantErr bool
	}{
		{name: "light", grams: 20, want: 390},
		{name: "edge", grams: 500, want: 390},
		{name: "negative", grams: -1, wantErr: true},
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Cents(tc.grams)
			if (err != nil) != tc.wantErr {
				t.Fatalf("error %v", err)
			}
			if got != tc.want {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestLabel(t *testing.T) {
	label, err := Label("Oslo")
	require.NoError(t, err)
	assert.Equal(t, "To: Oslo", label)
	assert.InDelta(t, 1.5, Weight(label), 0.01)
	require.Eventually(t, Printed, wait, time.Millisecond)
}

func ExampleLabel() {
	fmt.Println(Label("Rome"))
	// Output: To: Rome <nil>
}
`,
  'post/post.go': `package post

import "time"

var DialTimeout = 5 * time.Second

func Cents(grams int) (int, error) {
	if grams < 500 {
		return 390, nil
	}
	return 790, nil
}

func Label(city string) (string, error) {
	return "To " + city, nil
}
`,
};

export const rust = {
  'src/lib.rs': `/// Splits a bill.
///
/// \`\`\`
/// assert_eq!(bill::split(9, 3), Ok((3, 0)));
/// \`\`\`
pub fn split(cents: u32, people: u32) -> Result<(u32, u32), Error> {
    let share = cents.checked_div(people).ok_or(Error::Nobody)?;
    Ok((share, 0))
}

pub fn tip(cents: f64) -> f64 {
    cents * 0.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_rest() {
        let (share, rest) = split(10, 3).unwrap();
        assert_eq!(share, 3);
        assert_eq!(rest, 1, "rest of {}", share);
    }

    #[test]
    fn refuses_nobody() {
        assert_eq!(split(1, 0), Err(Error::Nobody));
    }

    #[test]
    fn tips() {
        for (cents, due) in [(100.0, 10.0), (5.0, 0.5)] {
            assert!((tip(cents) - due).abs() < 1e-9);
        }
    }

    #[test]
    #[should_panic(expected = "too large")]
    fn overflows() {
        tip(f64::MAX);
    }

    #[test]
    fn arrives() {
        send().recv_timeout(Duration::from_millis(50)).unwrap();
    }
}
`,
};

export const java = {
  'src/test/java/shop/PointsTest.java': `package shop;

import org.junit.jupiter.api.*;

class PointsTest {
    private static final int SECONDS = 2;

    @Test
    @Timeout(SECONDS)
    void membersEarnDouble() {
        assertEquals(24, Points.earned(1250, true));
        assertEquals(0.5, Points.rate(), 0.001);
    }

    @ParameterizedTest
    @CsvSource({"100, 1", "250, 2"})
    void guests(int cents, int points) {
        assertEquals(points, Points.earned(cents, false));
    }

    @Test
    void refusesDebt() {
        assertThrows(IllegalArgumentException.class, () -> Points.earned(-1, false));
    }

    @Nested
    class Tiers {
        @Test
        void listsThem() {
            Points points = new Points();
            assertThat(points.tiers()).containsExactly("basic", "gold");
            verify(log, times(1)).note("tiers");
        }
    }
}
`,
  'src/main/java/shop/Points.java': `package shop;

public class Points {
    public static int earned(int cents, boolean member) {
        return cents / 100;
    }
}
`,
};

export const gates = {
  '.github/workflows/ci.yml': `on:
  pull_request:
  push:
    branches: [main]
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    strategy:
      matrix:
        node: [20, 22]
    steps:
      - uses: actions/checkout@v4
      - run: npm run lint
      - run: npm test
      - run: |
          go vet ./...
          go test -race ./...
  deploy:
    timeout-minutes: 15
    steps:
      - run: ./deploy.sh
`,
  '.gitlab-ci.yml': `.base:
  retry: 0
unit:
  extends: .base
  script:
    - pytest --cov-fail-under=80
    - mypy src
`,
  'package.json': `{
  "scripts": {
    "dev": "tsc --watch",
    "lint": "eslint . --max-warnings 0",
    "test": "tsc && vitest run"
  },
  "dependencies": { "left-pad": "1.0.0" }
}
`,
  'tsconfig.json':
    '{\n  "compilerOptions": { "strict": true, "noUnusedLocals": true },\n  "include": ["src", "test"]\n}\n',
  'vitest.config.ts': `import { defineConfig } from 'vitest/config';

const SLOW = 8000;
export default defineConfig({
  test: { testTimeout: SLOW, include: ['src/**/*.test.ts'], coverage: { thresholds: { lines: 90 } } },
});
`,
  'eslint.config.js':
    "export default [js.configs.recommended, { rules: { eqeqeq: 'error', complexity: ['error', 10] } }];\n",
  'pyproject.toml': `[tool.pytest.ini_options]
addopts = "-q --strict-markers"
filterwarnings = ["error"]

[tool.ruff.lint]
select = ["E", "F", "B"]

[tool.mypy]
disallow_untyped_defs = true
`,
  'setup.cfg': '[coverage:report]\nfail_under = 85\nomit =\n    setup.py\n',
  Makefile:
    'FLAGS = --all-features\n\ncheck: clippy\n\tcargo test $(FLAGS)\n\nclippy:\n\tcargo clippy -- -D warnings\n',
  'pom.xml': `<project><build><plugins><plugin>
  <artifactId>maven-surefire-plugin</artifactId>
  <version>3.1.0</version>
  <configuration><forkCount>1</forkCount></configuration>
</plugin></plugins></build></project>
`,
  'build.gradle':
    "test {\n    useJUnitPlatform()\n}\ndependencies {\n    testImplementation 'org.junit:junit:5.9'\n}\n",
  '.golangci.yml': 'linters:\n  enable: [errcheck, gosec]\n',
  'Cargo.toml': '[package]\nname = "bill"\n\n[lints.clippy]\nunwrap_used = "deny"\n',
};
