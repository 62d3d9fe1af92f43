// A step that searches or fetches, against a server on loopback.
import assert from 'node:assert';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { marked } from 'marked';
import { percentile } from './percentile.mjs';
import { model, ROOT, timeOxbow } from './product.mjs';

const STEPS = 9;

/** The project's own manual as one HTML page, cut or repeated to a size. */
export function pageOf(bytes) {
  const docs = path.join(ROOT, 'docs');
  const pages = fs.readdirSync(docs).filter((name) => name.endsWith('.md'));
  const html = marked.parse(pages.map((name) => fs.readFileSync(path.join(docs, name), 'utf8')).join('\n'));
  return `<title>Manual</title><main><h1>Opening words</h1>${html.repeat(Math.ceil(bytes / html.length)).slice(0, bytes)}`;
}

export async function stepMs(call, proof) {
  model.play([...Array.from({ length: STEPS }, (_, at) => ({ call: call(at) })), { text: 'Finished.' }]);
  await timeOxbow('exec', '--permission-mode', 'full', 'task');
  const { requests } = model;
  assert(requests.at(-1).body.includes(proof), `no result holds "${proof}"`);
  const gaps = requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at].endedAt);
  return percentile(gaps, 0.5);
}

export async function web() {
  const results = Array.from({ length: 30 }, (_, at) => ({ title: `Result ${at}`, url: `https://example.com/${at}` }));
  const bodies = { '/search': JSON.stringify({ results }), '/usual': pageOf(200_000), '/large': pageOf(2_000_000) };
  const server = http.createServer(({ url }, response) => {
    const type = url.startsWith('/search') ? 'application/json' : 'text/html';
    response.writeHead(200, { 'content-type': type }).end(bodies[url.split('?')[0]]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const fetchMs = (page) => stepMs((at) => ['web_fetch', { url: `${origin}/${page}?${at}` }], 'Opening words');
  await timeOxbow('config', 'set', 'web.searxng_url', origin);
  try {
    return {
      'Search step, ms': await stepMs((at) => ['web_search', { query: `word ${at}` }], 'Result 9'),
      'Fetch step, 200 kB of HTML, ms': await fetchMs('usual'),
      'Fetch step, 2 MB of HTML, ms': await fetchMs('large'),
    };
  } finally {
    server.close();
  }
}
