import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutWatching, workspace } from './support.ts';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 25);
const START = `mkdir -p a/a b 'c d/a'; printf one >a/b; printf two >a/a/a; printf '\\0\\377\\r\\n' >b/a; : >'c d/b'
  chmod 755 a/b; chmod 750 b; ln -s a/b b/b`;

/** As the shell spells them. Few, so that operations meet. */
const WORDS = ['a', 'b', "'c d'", "'e\nf'", `"$(printf 'g\\377')"`];
const word = fc.constantFrom('a', 'a', 'b', 'b', ...WORDS);
const place = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join('/'));
const text = fc.constantFrom('', 'one', 'two', 'six', 'a longer text');
const command = fc.oneof(
  fc.tuple(place, text).map(([file, content]) => `printf '${content}' >${file}`),
  fc.tuple(place, text).map(([file, content]) => `rm -rf ${file}; printf '${content}' >${file}`),
  fc.tuple(place, text).map(([file, content]) => `printf '${content}' >>${file}`),
  fc.tuple(place, fc.constantFrom(700, 711, 755, 777)).map(([file, mode]) => `chmod ${mode} ${file}`),
  fc.tuple(place, place).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(place, place).map(([from, to]) => `mv ${from} swap && mv ${to} ${from}; mv swap ${to}`),
  fc.tuple(place, place).map(([from, to]) => `cp -pRP ${from} copy && mv copy ${to}`),
  fc.tuple(place, place).map(([from, to]) => `rm -rf ${to}; ln -s ${from} ${to}`),
  place.map((file) => `rm -rf ${file}`),
  place.map((file) => `rm -rf ${file}; mkdir -p ${file}`),
  place.map((file) => `head -c 300000 /dev/zero | tr '\\0' x >${file}`),
);
const plainPlace = fc
  .array(fc.constantFrom('a', 'b', 'c d'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'));
const call = fc.oneof(
  fc.record({ command: fc.array(command, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('; ')) }),
  fc.record({ tool: fc.constantFrom('write', 'delete', 'move', 'mkdir'), name: plainPlace, to: plainPlace, text }),
);
const turns = fc.array(fc.array(call, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 3 });

/** Effects hold no symlink, so the tools leave paths through one alone. */
function isDirect(root, name) {
  const names = name.split('/');
  return names.every((_, at) => {
    try {
      return !fs.lstatSync(path.join(root, ...names.slice(0, at + 1))).isSymbolicLink();
    } catch {
      return true;
    }
  });
}

async function useTool(ws, turn, { tool, name, to, text }) {
  if (!isDirect(ws.root, name) || !isDirect(ws.root, to)) return;
  const [file, target] = [ws.at(name), ws.at(to)];
  const tools = {
    write: [
      [{ path: file }],
      () => [fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text)],
    ],
    mkdir: [[{ path: file }], () => fs.mkdirSync(file, { recursive: true })],
    delete: [[{ path: file, removes: true }], () => fs.rmSync(file, { recursive: true })],
    move: [
      [{ path: file, removes: true }, { path: target }],
      () => fs.existsSync(target) || fs.renameSync(file, target),
    ],
  };
  const [effects, act] = tools[tool];
  await turn.call(
    effects.map((effect) => ({ kind: 'write', ...effect })),
    () => {
      try {
        act();
      } catch {
        // A call that fails may have done part of its work.
      }
    },
  );
}

async function play(ws, calls, { crashes = false } = {}) {
  const turn = ws.begin();
  turn.recorder.prepare();
  for (const each of calls) await (each.tool ? useTool(ws, turn, each) : turn.run(each.command, { mayFail: true }));
  if (crashes) ws.restart();
  else await turn.finish();
  return turn.id;
}

async function restore(plan, id) {
  expect([...plan.conflicts, ...plan.uncovered]).toEqual([]);
  expect((await plan.apply({ id, overwritesConflicts: false })).failed).toEqual([]);
}

describe.each(['watching', 'walking'])('random file operations, %s', (way) => {
  const check = (seed, property) => {
    if (way === 'walking') withoutWatching();
    return fc.assert(property, { seed, numRuns: RUNS });
  };

  test('undo restores every byte and mode turn by turn, and redo the reverse', () =>
    check(
      1,
      fc.asyncProperty(turns, fc.boolean(), async (script, crashes) => {
        const ws = workspace();
        ws.sh(START);
        const played = [];
        for (const calls of script) {
          played.push({ before: ws.snapshot(), id: await play(ws, calls, { crashes }), after: ws.snapshot() });
        }
        ws.restart();
        for (const { id, before } of played.toReversed()) {
          await restore(await ws.store.planUndo([id]), id);
          expect(ws.snapshot()).toEqual(before);
        }
        for (const { id, after } of played) {
          await restore(await ws.store.planRedo(id), '');
          expect(ws.snapshot()).toEqual(after);
        }
        await restore(await ws.store.planUndo(played.map(({ id }) => id)), 'all');
        expect(ws.snapshot()).toEqual(played[0].before);
      }),
    ));

  test('whatever the user did since, undo and redo lose none of it', () =>
    check(
      2,
      fc.asyncProperty(
        turns,
        fc.array(command, { minLength: 1, maxLength: 4 }),
        fc.boolean(),
        async (script, edits, overwritesConflicts) => {
          const ws = workspace();
          ws.sh(START);
          const ids = [];
          for (const calls of script) ids.push(await play(ws, calls));
          const left = ws.snapshot();
          ws.sh(edits.join('; '), { mayFail: true });
          const edited = ws.snapshot();
          await (await ws.store.planUndo(ids)).apply({ id: 'undo', overwritesConflicts });
          const undone = ws.snapshot();
          if (!overwritesConflicts && ids.length === 1) {
            for (const name in edited) if (edited[name] !== left[name]) expect(undone[name], name).toBe(edited[name]);
          }
          await ws.redo();
          expect(ws.snapshot()).toEqual(edited);
        },
      ),
    ));
});
