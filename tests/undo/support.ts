import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { setUp } from '../support/cli.ts';
import { readTree, writeFiles } from '../support/folders.ts';
import { count, KEYS, startRepl } from '../support/terminal.ts';

const FULL = ['--permission-mode', 'full'];

export const bash = (command) => ['bash', { command }];
export const write = (path, content) => ['write', { path, content }];

/** A workspace in which a scripted model does turns, headless or in the REPL. */
export async function workspace(files = {}, options = {}) {
  const world = await setUp({ files, ...options });
  const { model, cwd } = world;
  let turns = 0;
  function script(calls) {
    const answer = `Answer ${++turns}.`;
    model.steps.push(...calls.map((call) => ({ calls: [call] })), { text: answer });
    return answer;
  }

  async function open(args = [], size = {}) {
    const tty = startRepl(world, [...FULL, ...args], { cols: 100, rows: 50, ...size });
    await tty.idle();
    /** Does `act`, and waits for one more `text` than there was. */
    async function expecting(text, act) {
      const before = count(tty.all(), text);
      await act();
      await tty.waitUntil(() => count(tty.all(), text) > before);
    }
    async function answer(title, key) {
      await tty.asked(title);
      tty.type(key);
    }
    return Object.assign(tty, {
      expecting,
      answer,
      async turn(prompt, ...calls) {
        tty.send(prompt);
        await tty.waitFor(script(calls));
        await tty.waitUntil(() => tty.screen().includes('❯ Ask for a change'));
      },
      /** Runs /undo or /redo, and agrees. */
      confirm: (command, result) =>
        expecting(result, () => {
          tty.send(command);
          return answer('Cancel', 'y');
        }),
      /** Picks the turn `prompt`, and then the choice with this key. */
      async rewind(prompt, key) {
        tty.send('/rewind');
        await answer('which message?', prompt);
        await tty.waitUntil(() => tty.screen().includes(`/ ${prompt}`));
        tty.type(KEYS.enter);
        await answer(`before “${prompt}”?`, key);
      },
      /** Waits for `prompt` to be in the composer, and clears it. */
      async takeDraft(prompt) {
        await tty.waitUntil(() => tty.screen().includes(`─\n❯ ${prompt}\n─`));
        tty.type('\x15');
        await tty.idle();
      },
      async quit() {
        tty.send('/quit');
        await tty.exited();
      },
    });
  }

  return {
    ...world,
    open,
    tree: () => Object.fromEntries(Object.entries(readTree(cwd)).filter(([name]) => !name.startsWith('.git/'))),
    change: (changed) => writeFiles(cwd, changed),
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd,
        env: world.environment(),
        encoding: 'utf8',
      }),
    /** One headless turn. */
    async exec(args, ...calls) {
      script(calls);
      const result = await world.run(['exec', ...FULL, ...[args].flat()]);
      expect(result.code, result.stderr).toBe(0);
      return result;
    },
    /** The text of the user's messages in the newest request. */
    told: () =>
      model.requests
        .at(-1)
        .body.messages.flatMap(({ role, content }) => (role === 'user' ? content : []))
        .join('\n'),
  };
}
