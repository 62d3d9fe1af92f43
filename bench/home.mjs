// Export and import of a home, at a usual size and at ten times that.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { model, project, scratch, timeOxbow } from './product.mjs';

const SESSION_BYTES = 200_000;

/** `count` sessions, as many artifacts, and a tenth as many skills. */
async function fill(home, count) {
  model.play([{ text: 'Finished. '.repeat(200) }]);
  await timeOxbow('--home', home, 'exec', 'Go');
  const folder = path.join(home, 'sessions', fs.readdirSync(path.join(home, 'sessions'))[0]);
  const first = fs.readdirSync(folder).find((name) => name.endsWith('.jsonl'));
  const [head, ...lines] = fs.readFileSync(path.join(folder, first), 'utf8').split(/(?<=\n)/);
  const turn = lines.filter((line) => line.startsWith('{"type":"message"')).join('');
  const body = lines.join('') + turn.repeat(SESSION_BYTES / turn.length);
  const put = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  };
  for (let at = 0; at < count; at++) {
    if (at > 0) fs.writeFileSync(path.join(folder, `s${at}.jsonl`), head + body);
    put(`artifacts/report-${at}.md`, 'A finding. '.repeat(1000));
    if (at % 10 === 0) put(`skills/skill-${at}/SKILL.md`, `---\ndescription: Skill ${at}\n---\nSteps.`);
  }
}

export async function home() {
  const figures = {};
  for (const count of [200, 2000]) {
    const base = fs.mkdtempSync(path.join(scratch, 'homes-'));
    const [first, out, second] = ['first', 'out', 'second'].map((name) => path.join(base, name));
    await fill(first, count);
    const importing = ['--home', second, 'home', 'import', out, '--map', `${fs.realpathSync(project)}=${base}`];
    const runs = { export: ['--home', first, 'home', 'export', out], import: importing, 'import again': importing };
    for (const [name, args] of Object.entries(runs)) {
      const { ms, stdout } = await timeOxbow(...args);
      assert.match(stdout.replaceAll(',', ''), new RegExp(`${count} artifacts ${count} sessions`));
      figures[`home ${name}, ${count} sessions and artifacts, ms`] = ms;
    }
    fs.rmSync(base, { recursive: true });
  }
  return figures;
}
