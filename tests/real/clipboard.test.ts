// Ctrl+V with a real xclip, on an X server of the test's own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { png } from '../attach/support.ts';
import { setUp } from '../support/cli.ts';
import { ctrl, KEYS, startRepl } from '../support/terminal.ts';
import { until } from '../support/until.ts';

const isMissing = ['Xvfb', 'xclip'].some((program) => spawnSync(program, ['-help']).error);

test.skipIf(isMissing)('text is no image; an image and a copied file are attached', async () => {
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void server.kill());
  const DISPLAY = `:${String((await once(server.stdout, 'data'))[0]).trim()}`;
  const xclip = (args, options) =>
    spawnSync('xclip', ['-selection', 'clipboard', ...args], { env: { ...process.env, DISPLAY }, ...options });
  async function copy(type, input) {
    xclip(['-target', type], { input, stdio: ['pipe', 'ignore', 'ignore'] });
    await until(() => String(xclip(['-out', '-target', 'TARGETS']).stdout).includes(type));
  }
  const world = await setUp({ files: { 'a file.png': png(9, 9) }, steps: [{ text: 'Done.' }] });
  const tty = startRepl(world, [], { env: { DISPLAY } });
  await tty.idle();

  await copy('UTF8_STRING', 'words');
  tty.type(ctrl('v'));
  await tty.waitFor('The clipboard holds no image');
  const large = Buffer.concat([png(1920, 1080), Buffer.alloc(3e6, 'noise')]);
  await copy('image/png', large);
  tty.type(ctrl('v'));
  await tty.waitFor('@pasted-');
  await copy('text/uri-list', `${pathToFileURL(`${world.cwd}/a file.png`)}\r\n`);
  tty.type(ctrl('v'));
  await tty.waitFor('file.png"');
  tty.type(KEYS.enter);
  await tty.waitFor(/1920×1080, 3 MB\n.*a file\.png {2}image, 9×9.*Done\./s);
  expect(world.model.requests[0].raw.includes(large.toString('base64'))).toBe(true);
});
