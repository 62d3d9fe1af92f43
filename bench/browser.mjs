// Steps in the installed Chrome, against a server on loopback.
import assert from 'node:assert';
import { once } from 'node:events';
import http from 'node:http';
import { percentile } from './percentile.mjs';
import { allowInstalls, model, timeOxbow } from './product.mjs';
import { pageOf } from './web.mjs';

const PAGES = {
  '/small': `<title>Counter</title><button autofocus onclick="this.textContent = 'Count ' + ++this.value" value="0">Count</button>`,
  '/usual': pageOf(200_000),
  '/large': pageOf(2_000_000),
};

/** Each step is a label, a call and a text that its result must hold. */
async function play(steps) {
  model.play([...steps.map(([, input]) => ({ call: ['browser', input] })), { text: 'Finished.' }]);
  await timeOxbow('exec', '--permission-mode', 'full', 'task');
  const { requests } = model;
  const times = {};
  for (const [at, [label, , proof]] of steps.entries()) {
    const { body, arrivedAt } = requests[at + 1];
    const { content } = JSON.parse(body).messages.findLast(({ role }) => role === 'tool');
    assert(content.includes(proof), `${label}: ${content.slice(0, 300)}`);
    times[label] = [...(times[label] ?? []), arrivedAt - requests[at].endedAt];
  }
  return Object.fromEntries(Object.entries(times).map(([label, all]) => [`${label}, ms`, percentile(all, 0.5)]));
}

export async function browser() {
  const server = http.createServer(({ url }, response) => {
    const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': "img-src 'none'" };
    response.writeHead(200, headers).end(PAGES[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const at = (page) => ({ url: `http://127.0.0.1:${server.address().port}/${page}` });
  const thrice = (step) => [step, step, step];
  const first = ['First browser step, with the start of Chrome', at('small'), 'Counter'];
  try {
    // It installs the driver.
    allowInstalls();
    await play([first]);
    return await play([
      first,
      ...thrice(['Press a button', { action: 'press', text: 'Enter' }, 'Count ']),
      ...thrice(['Screenshot', { action: 'screenshot' }, 'Counter']),
      ...thrice(['Open a small page', at('small'), 'Counter']),
      ['Open 200 kB of HTML', at('usual'), 'Opening words'],
      ['Open 2 MB of HTML', at('large'), 'Opening words'],
      ['Read on in it', { action: 'snapshot', offset: 50_000 }, 'More:'],
    ]);
  } finally {
    server.close();
  }
}
