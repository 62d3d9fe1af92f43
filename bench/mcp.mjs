// What MCP servers cost: with none, and with one of 200 tools beside one that never answers.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getEncoding } from 'js-tiktoken';
import { percentile } from './percentile.mjs';
import { model, ROOT, scratch, timeOxbow, withRepl } from './product.mjs';

const FILE = path.join(scratch, 'home', 'mcp.json');
const ROUNDS = 5;
const CALLS = 50;
const KEYS = 100;

const server = (env) => ({ command: process.execPath, args: [path.join(ROOT, 'tests/mcp/scripted.mjs')], env });

function useServers(tools) {
  fs.rmSync(FILE, { force: true });
  const mcpServers = { kit: server({ MANY: `${tools - 10}` }), mute: server({ MUTE: '1' }) };
  if (tools > 0) fs.writeFileSync(FILE, JSON.stringify({ mcpServers }));
}

/** Types while the servers start, and then sends that. */
function replFigures() {
  model.play([{ text: 'Answered.' }]);
  return withRepl([], async (repl) => {
    const frame = (await repl.shown('Ask for a change')) - repl.startedAt;
    let key = 0;
    for (let at = 0; at < KEYS; at++) {
      const letter = String.fromCharCode(0x430 + (at % 32));
      const pressedAt = performance.now();
      repl.type(at % 20 === 0 ? `\x15${letter}` : letter);
      key = Math.max(key, (await repl.shown(letter)) - pressedAt);
      await sleep(15);
    }
    await sleep(100);
    const memory = repl.rssMb();
    const sentAt = performance.now();
    repl.type('\r');
    await repl.shown('Answered.');
    const { tools, messages } = JSON.parse(model.requests[0].body);
    return {
      frame,
      key,
      memory,
      send: model.requests[0].arrivedAt - sentAt,
      prompt: JSON.stringify([tools, messages]),
    };
  });
}

async function execMs() {
  model.play([{ text: 'Done.' }]);
  return (await timeOxbow('exec', 'task')).ms;
}

async function callFigures(tools) {
  useServers(tools);
  const echoes = Array.from({ length: CALLS + 1 }, (_, at) => ({ call: ['mcp_kit_echo', { text: `${at}` }] }));
  model.play([...echoes, { text: 'Done.' }]);
  await timeOxbow('exec', '--permission-mode', 'full', 'task');
  assert.match(String(model.requests.at(-1).body), new RegExp(`echo .{10,14}${CALLS}`));
  const gaps = model.requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - model.requests[at].endedAt);
  return {
    [`First call in exec, with the start of a server of ${tools} tools, ms`]: gaps[0],
    [`Each later call, ${tools} tools, ms`]: percentile(gaps.slice(1), 0.5),
  };
}

export async function mcp() {
  const runs = { 0: [], 200: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const tools of [0, 200]) {
      useServers(tools);
      runs[tools].push({ ...(await replFigures()), exec: await execMs() });
    }
  }
  const labels = {
    frame: 'First frame, ms',
    key: 'Slowest key while servers start, ms',
    send: 'First Enter to request, ms',
    memory: 'Memory of the REPL, MB',
    exec: 'exec that uses no server, ms',
  };
  const figures = {};
  for (const [name, label] of Object.entries(labels)) {
    for (const [tools, all] of Object.entries(runs)) {
      const values = all.map((run) => run[name]);
      figures[label.replace(',', `, ${tools} tools,`)] = percentile(values, 0.5);
    }
  }
  const encoding = getEncoding('o200k_base');
  const [without, including] = [0, 200].map((tools) => encoding.encode(runs[tools][0].prompt).length);
  figures['Tokens that 200 tools add to the prompt'] = including - without;
  Object.assign(figures, await callFigures(200), await callFigures(2000));
  useServers(0);
  return figures;
}
