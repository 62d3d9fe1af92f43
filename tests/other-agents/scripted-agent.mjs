// An ACP agent that follows `script.json` in the folder that it is given, and logs what it hears in `heard.jsonl`.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';

const [scriptFile, logFile] = ['script.json', 'heard.jsonl'].map((name) => path.join(process.argv[2], name));
const script = JSON.parse(fs.readFileSync(scriptFile, 'utf8'));
const log = (record) => fs.appendFileSync(logFile, `${JSON.stringify(record)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const waiting = new Map();
let lastId = 0;
let onCancel = () => {};
const request = (method, params) =>
  new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    send({ id: lastId, method, params });
  });
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const { modes: ids = ['default', 'plan'] } = script;
const session = {
  modes: ids.length ? { currentModeId: ids[0], availableModes: ids.map((id) => ({ id, name: id })) } : undefined,
  configOptions: [
    {
      id: 'm',
      name: 'Model',
      category: 'model',
      type: 'select',
      currentValue: 'small',
      options: ['small', 'big'].map((value) => ({ value, name: value })),
    },
  ],
};

async function play(steps, sessionId) {
  const update = (fields) => send({ method: 'session/update', params: { sessionId, update: fields } });
  const cancelled = new Promise((resolve) => {
    onCancel = resolve;
  });
  for (const step of steps) {
    if (step.say) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
    if (step.think) update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: step.think } });
    if (step.update) update(step.update);
    if (step.call) update({ sessionUpdate: 'tool_call', title: 'A call', ...step.call });
    if (step.ask) {
      const asking = request('session/request_permission', {
        sessionId,
        toolCall: { toolCallId: step.call.toolCallId },
        options: OPTIONS,
      });
      if (step.ask === 'and go on') continue;
      const { outcome } = (await asking).result;
      log({ answer: outcome.optionId ?? outcome.outcome });
      if (outcome.optionId !== 'allow_once') continue;
    }
    for (const [file, text] of Object.entries(step.change ?? {})) fs.writeFileSync(file, text);
    if (step.fs) {
      const method = 'content' in step.fs ? 'fs/write_text_file' : 'fs/read_text_file';
      const { result, error } = await request(method, { sessionId, ...step.fs, path: path.resolve(step.fs.path) });
      log({ file: result ?? error.message });
    }
    if (step.end)
      update({
        sessionUpdate: 'tool_call_update',
        toolCallId: step.call?.toolCallId,
        status: 'completed',
        ...step.end,
      });
    if (step.child) log({ child: spawn('sleep', ['600'], { stdio: 'inherit' }).pid });
    if (step.crash) process.stderr.write(step.crash, () => process.exit(3));
    if (step.crash || step.hang) await new Promise(() => setInterval(() => {}, 1000));
    if (step.wait) return cancelled.then(() => ({ stopReason: 'cancelled' }));
  }
  return { stopReason: 'end_turn' };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: script.loads ?? true } }),
  'session/new': () => ({ sessionId: `s${process.pid}`, ...session }),
  'session/load': ({ sessionId }) => play([{ say: 'Replayed.' }], sessionId).then(() => session),
  'session/set_config_option': () => session,
  'session/cancel': () => onCancel(),
  'session/prompt'({ sessionId }) {
    const steps = script.prompts.shift() ?? [];
    fs.writeFileSync(scriptFile, JSON.stringify(script));
    return play(steps, sessionId);
  },
};

log({ pid: process.pid, env: process.env });
console.log('A line that is no message.');
for await (const line of createInterface(process.stdin)) {
  const { id, method, params, ...reply } = JSON.parse(line);
  if (!method) waiting.get(id)?.(reply);
  else {
    log({ method, params });
    if (method === script.needsSignIn) send({ id, error: { code: -32000, message: 'Authentication required' } });
    else
      Promise.resolve(methods[method]?.(params)).then(
        (result) => id !== undefined && send({ id, result: result ?? {} }),
      );
  }
}
