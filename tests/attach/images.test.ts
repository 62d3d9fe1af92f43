import jpeg from 'jpeg-js';
import { expect, test } from 'vitest';
import { anthropicBody } from '../../src/providers/anthropic/request.ts';
import { ollamaBody } from '../../src/providers/ollama/request.ts';
import { withToolsInPrompt } from '../../src/providers/text-calls/taught.ts';
import { setUp } from '../support/cli.ts';
import { startModel } from '../support/model-server.ts';
import { png, userText } from './support.ts';

const DONE = { text: 'Done.' };
const SHOT = png();
const BASE64 = SHOT.toString('base64');
const files = { 'shot.png': SHOT };
const rejection = (message, status = 400) => ({ status, body: { error: { message } } });

test('an image goes with the message, and is still there after a resume', async () => {
  const { run, model, cwd } = await setUp({ files, steps: [DONE, DONE] });
  const { stdout } = await run(['exec', '--json', `What is '${cwd}/shot.png'?`]);
  expect(stdout).toContain('"summary":"image, 40×30');
  expect(stdout).not.toContain(BASE64);
  await run(['exec', '-c', 'And now?']);
  const [first, second] = model.requests.map(({ body }) => body.messages[1]);
  expect(first.content[1]).toEqual({ type: 'image_url', image_url: { url: `data:image/png;base64,${BASE64}` } });
  expect(second).toEqual(first);
});

test('Anthropic and Ollama get it in the user’s message, also with the tools in the prompt', () => {
  const images = [{ mediaType: 'image/png', base64: BASE64 }];
  const attachment = { callId: 'a', kind: 'path', subject: 'shot.png', text: 'An image.', images };
  const messages = [
    { role: 'user', text: '', attachment },
    { role: 'user', text: 'What?' },
  ];
  const model = { name: 'm', id: 'm', baseUrl: 'http://127.0.0.1:1' };
  const plain = { system: '', tools: [], messages };
  for (const request of [plain, withToolsInPrompt(plain)]) {
    expect(anthropicBody(model, request).messages).toMatchObject([
      { content: [{ type: 'text' }, { type: 'image', source: { data: BASE64 } }, { text: 'What?' }] },
    ]);
    expect(ollamaBody(model, {}, request).messages).toEqual([
      { role: 'user', content: expect.stringMatching(/shot\.png.*What\?$/s), images: [BASE64] },
    ]);
  }
});

test('the vision role describes for a model that is found not to see, and then what it reads too', async () => {
  const eyes = await startModel([{ text: 'A red box.' }, { text: 'A blue box.' }]);
  const config = `[providers.eyes]\nbase_url = "${eyes.url}/v1"\n[roles]\nvision = "eyes:viewer"\n`;
  const { run, model } = await setUp({
    files: { ...files, 'other.png': png(8, 8, [0, 0, 200]) },
    homeFiles: { 'config.toml': config },
    steps: [
      rejection('No endpoints found that support image input', 404),
      { calls: [['read', { path: 'other.png' }]] },
      DONE,
    ],
  });
  const { stdout, stderr } = await run(['exec', 'Is @shot.png aligned?']);
  expect(stdout).toBe('Done.\n');
  expect(stderr).toContain('test-model cannot see images. eyes:viewer has described');
  expect(eyes.requests[0].raw).toContain(BASE64);
  expect(userText(eyes.requests[0])).toContain('Is @shot.png aligned?');
  expect(userText(model.requests[1])).toContain('A red box.');
  expect(model.results()[0]).toContain('A blue box.');
  expect(model.requests.map(({ raw }) => raw.includes('image_url'))).toEqual([true, false, false]);
});

test('with no vision role, the user is told how to set one, and the model that it cannot see', async () => {
  const homeFiles = { 'config.toml': '[models.test-model]\nvision = false\n' };
  const { run, model } = await setUp({ files, homeFiles, steps: [DONE] });
  expect((await run(['exec', '@shot.png'])).stderr).toContain('oxbow config set roles.vision MODEL');
  expect(model.requests[0].raw).not.toContain(BASE64);
  expect(userText(model.requests[0])).toContain('You cannot see this image');
});

test('an image that is too large for models is scaled down', async () => {
  const { run, model } = await setUp({ files: { 'wide.png': png(8400, 84, [200, 30, 30]) }, steps: [DONE] });
  await run(['exec', '@wide.png']);
  const sent = jpeg.decode(Buffer.from(/data:image\/jpeg;base64,([^"]+)/.exec(model.requests[0].raw)[1], 'base64'));
  expect([sent.width, sent.height]).toEqual([2000, 20]);
  expect([...sent.data.subarray(-4, -1)].map((value) => Math.round(value / 10))).toEqual([20, 3, 3]);
});

test('an image that is damaged or is rejected costs only itself', async () => {
  const { run, model } = await setUp({
    files: { ...files, 'heavy.png': Buffer.concat([SHOT.subarray(0, 40), Buffer.alloc(3.8e6)]) },
    steps: [rejection('Could not process image'), DONE],
  });
  const { stdout, stderr } = await run(['exec', '@heavy.png @shot.png']);
  expect(stderr).toMatch(/heavy\.png is too large .* damaged.*rejected the session's images/s);
  expect(stdout).toBe('Done.\n');
  expect(model.requests[1].raw).not.toContain(BASE64);
});

test('images that the window cannot hold are left out, and the user is told', async () => {
  const homeFiles = { 'config.toml': '[models.test-model]\ncontext_window = 4096\n' };
  const { run, model } = await setUp({
    files: { 'a.png': SHOT, 'b.png': SHOT, 'c.png': SHOT },
    homeFiles,
    steps: [DONE],
  });
  expect((await run(['exec', '@a.png @b.png @c.png'])).stderr).toMatch(/to fit the window: .*c\.png/);
  expect(userText(model.requests[0])).toContain('The image does not fit the window');
});
