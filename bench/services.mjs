// Writing a service, and replaying its actions against a site on the loopback.
import assert from 'node:assert';
import { once } from 'node:events';
import http from 'node:http';
import { play, script } from './code-mode.mjs';
import { percentile } from './percentile.mjs';
import { timeOxbow } from './product.mjs';

const LATER_STEPS = 10;
const action = { description: 'Counts orders.', access: 'read' };
/** The comment keeps the calls from counting as repeated. */
const call = (name, at) => script(`return ox.service.call('bench', '${name}') // ${at}`);
const table = (rows) =>
  `<table>${'<tr class="order"><td><a href="/orders/1">Teapot</a><td>€32.00'.repeat(rows)}</table>`;

export async function services() {
  const pages = { '/api': '[{"id":1}]', '/page': table(1000), '/long': table(10_000) };
  const site = http.createServer(({ url }, response) => response.end(pages[url]));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const hosts = [`127.0.0.1:${site.address().port}`];
  const rowsOf = (page) =>
    `return (await ox.select((await ox.fetch('${page}')).text(), 'tr.order', {name: 'a'})).length`;
  const files = {
    'service.json': {
      description: 'Orders.',
      kind: 'web',
      hosts,
      actions: { api: action, page: action, long: action },
    },
    'actions/api.js': "return (await ox.fetch('/api')).json().length",
    'actions/page.js': rowsOf('/page'),
    'actions/long.js': rowsOf('/long'),
  };
  try {
    const write = script(
      `await ox.service.write('bench', ${JSON.stringify(files)}); return ox.service.call('bench', 'api')`,
    );
    const written = await play([write], '--permission-mode', 'full');
    assert.deepEqual(written.results, ['1']);
    await timeOxbow('services', 'trust', 'bench', '--yes', '--json');
    const { stepsMs, results } = await play([...Array(LATER_STEPS + 1).fill('api'), 'page', 'long'].map(call));
    assert.deepEqual(results.slice(-2), ['1000', '10000']);
    return {
      'Step that writes a service and calls it, ms': written.stepsMs[0],
      'First replay of a session, ms': stepsMs[0],
      'Later replay, ms': percentile(stepsMs.slice(1, -2), 0.5),
      'Replay that reads 1,000 rows of a page, ms': stepsMs.at(-2),
      'Replay that reads 10,000 rows, ms': stepsMs.at(-1),
    };
  } finally {
    site.close().closeAllConnections();
    await timeOxbow('services', 'remove', 'bench');
  }
}
