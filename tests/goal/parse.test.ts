import { expect, test } from 'vitest';
import { parseGoal } from '../../src/features/goal/parse.ts';

const budget = { turns: 10, timeMs: 3600_000 };

test.each([
  ['!npm test', { task: 'Make `npm test` pass.', command: 'npm test', budget }],
  ['!prettier --check . --turns 3', { command: 'prettier --check .', budget: { turns: 3 } }],
  ['--time=90s !bench --time 5 fast', { command: 'bench --time 5 fast', budget: { timeMs: 90_000 } }],
  ['fix it --check "make a && make b" --cost $2', { task: 'fix it', command: 'make a && make b' }],
  ['fix it --CHECK “make a”\r\n--tokens 1.5M', { command: 'make a', budget: { tokens: 1_500_000 } }],
  ['document `--turns` well', { task: 'document `--turns` well', command: undefined, budget }],
])('%s', (text, goal) => expect(parseGoal(text)).toMatchObject(goal));

test.each([
  ['fix it --check npm test', 'in quotes'],
  ['fix it --check "npm test', 'in quotes'],
  ['fix it --check a --check b', 'one --check'],
  ['fix it --turns 0', 'above 0'],
  ['fix it --time 5', '90s'],
  ['fix it --truns 5', 'no option --truns'],
  ['!', 'Say what the goal is'],
  ['x'.repeat(10_001), 'at most 10000'],
])('refusal %#', (text, message) => expect(() => parseGoal(text)).toThrow(message));
