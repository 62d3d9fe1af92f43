import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { setUp } from '../support/cli.ts';
import { until } from '../support/until.ts';

const CLOCK = fileURLToPath(new URL('clock.cjs', import.meta.url));

export const never = new Promise(() => {});
export const write = (file, content) => ({ calls: [['write', { path: file, content }]] });

/** `setUp(options)`, whose processes can start at a time that the test chooses, and jump ahead. */
export async function scheduleWorld(options = {}) {
  const world = await setUp(options);
  const clockFile = path.join(world.base, 'clock');
  const at = (time, env = {}) => ({
    env: { NODE_OPTIONS: `--require ${JSON.stringify(CLOCK)}`, CLOCK_START: time, CLOCK_FILE: clockFile, ...env },
  });
  const inbox = path.join(world.home, 'inbox');
  async function json(args, time = undefined) {
    const { stdout, stderr } = await world.run(['schedule', ...args, '--json'], at(time));
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  }
  return {
    ...world,
    at,
    json,
    add: (args, time = undefined) => json(['add', '--tz', 'UTC', ...args], time),
    asked: (count) => until(() => world.model.requests.length >= count),
    /** As stored, oldest first. */
    results: () =>
      (fs.existsSync(inbox) ? fs.readdirSync(inbox) : [])
        .filter((name) => name.endsWith('.json'))
        .sort()
        .map((name) => JSON.parse(fs.readFileSync(path.join(inbox, name), 'utf8'))),
    async jump({ child }, ms) {
      fs.writeFileSync(clockFile, String(ms));
      child.kill('SIGUSR2');
      await until(() => !fs.existsSync(clockFile));
    },
  };
}
