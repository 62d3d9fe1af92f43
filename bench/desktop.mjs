// Steps that look at and act in a GTK window, under Xvfb. `npm run test:real` installs what it needs.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { allowInstalls, env, ROOT, scratch, timeOxbow } from './product.mjs';
import { stepMs } from './web.mjs';

const PYTHON = '/usr/bin/python3';

export async function desktop() {
  const needs = [
    ['Xvfb', '-help'],
    ['dbus-daemon', '--version'],
    [PYTHON, '-c', 'import gi'],
  ];
  if (needs.some(([program, ...args]) => spawnSync(program, args).status !== 0)) return {};
  const children = [];
  const usual = Object.keys(env);
  async function start(program, ...args) {
    const options = { env: { ...env, XDG_RUNTIME_DIR: scratch }, detached: true, stdio: ['ignore', 'pipe', 'ignore'] };
    children.unshift(spawn(program, args, options));
    return String((await once(children[0].stdout, 'data'))[0]).trim();
  }
  const open = (...args) => start(PYTHON, path.join(ROOT, 'tests/real/support/desktop-app.py'), ...args);
  // The spaces keep the turn from ending as one that repeats itself.
  const step = (name, args, proof) =>
    stepMs((at) => [`desktop_${name}`, { ...args, window: args.window + ' '.repeat(at) }], proof);
  try {
    env.DISPLAY = `:${await start('Xvfb', '-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', '1280x800x24')}`;
    env.DBUS_SESSION_BUS_ADDRESS = await start('dbus-daemon', '--session', '--print-address');
    // The first call installs the runtime.
    allowInstalls();
    await open('usual', '0', '0', 'white', '40');
    await open('large', '500', '0', 'white', '490');
    await timeOxbow('config', 'set', 'desktop.enabled', 'true');
    await timeOxbow('config', 'set', 'desktop.apps', '["usual", "large"]');
    return {
      'Desktop picture step, ms': await step('screenshot', { window: 'usual' }, 'A picture of'),
      'Desktop tree step, 50 elements, ms': await step('tree', { window: 'usual' }, 'Row 39'),
      'Desktop tree step, 500 elements, ms': await step('tree', { window: 'large' }, 'Row 489'),
      'Desktop click step, ms': await step('act', { window: 'usual', action: 'click', x: 9, y: 9 }, 'Done.'),
    };
  } finally {
    for (const { pid } of children) process.kill(-pid);
    for (const name of Object.keys(env)) if (!usual.includes(name)) delete env[name];
    await timeOxbow('config', 'set', 'desktop.enabled', 'false');
  }
}
