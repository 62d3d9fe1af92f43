import fs from 'node:fs';
import path from 'node:path';
import { jsonLines, setUp } from '../support/cli.ts';

export const DONE = { text: 'Done.' };
export const bash = (command) => ['bash', { command }];
export const recall = (query) => ['recall', { query }];

/** A session in a window of `window` tokens. A turn runs `steps` and then ends, and gives its calls' `call_end` events. */
export async function session({ window = 32_000, files = {}, config = '' } = {}) {
  const homeFiles = { 'config.toml': `[models.test-model]\ncontext_window = ${window}\n${config}` };
  const world = await setUp({ files, homeFiles });
  let flags = [];
  async function turn(prompt, ...steps) {
    const left = [...steps];
    const answer = ({ body }) => {
      world.model.steps.push(answer);
      if (/Summarise the work/.test(body.messages.at(-1).content)) return { text: 'Goal: the walrus migration.' };
      const step = left.shift() ?? DONE;
      return typeof step === 'function' ? step(body) : step;
    };
    world.model.steps.splice(0, Number.POSITIVE_INFINITY, answer);
    const run = await world.run(['exec', '--json', '--permission-mode', 'full', ...flags, '-'], { stdin: prompt });
    flags = ['-c'];
    const events = jsonLines(run.stdout);
    if (run.code !== 0) throw new Error(`${run.stderr}${JSON.stringify(events.at(-1))}`);
    return Object.assign(
      events.filter(({ type }) => type === 'call_end'),
      { events },
    );
  }
  const results = async (...calls) =>
    (await turn('Go on.', ...calls.map((call) => ({ calls: [call] })))).map(({ text }) => text);
  function file() {
    const folder = path.join(world.home, 'sessions');
    return path.join(
      folder,
      fs.readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl')),
    );
  }
  return { ...world, turn, results, file };
}
