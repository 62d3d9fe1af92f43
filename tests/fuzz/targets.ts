// Each parser of a model's or a stranger's text. `read` may throw only an `ExpectedError`. `samples` are valid inputs,
// in which § marks where a repeated fragment goes. `words` are the format's own awkward fragments.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { readArguments } from '../../src/agent/call-json.ts';
import { hunksBetween, limitDiff, PREVIEW_LIMITS } from '../../src/core/diff.ts';
import { capOutput } from '../../src/core/long-output.ts';
import { mentionsIn } from '../../src/core/markdown.ts';
import { ruleFault } from '../../src/core/rule.ts';
import { namesIn } from '../../src/features/attach/names.ts';
import { bodyOf } from '../../src/features/code-mode/body.ts';
import { encode } from '../../src/features/files/byte-string.ts';
import { planEdit } from '../../src/features/files/edit-engine.ts';
import { parsePatch } from '../../src/features/files/patch/parse.ts';
import { Placer } from '../../src/features/files/patch/place.ts';
import { parseRule } from '../../src/features/instructions/rule-files.ts';
import { fitsAny } from '../../src/features/instructions/rule-match.ts';
import { memoriesIn } from '../../src/features/memories/store.ts';
import { verdictOf } from '../../src/features/project/verdict.ts';
import { plainText } from '../../src/features/shell/plain-text.ts';
import { parseDocument } from '../../src/features/skills/front-matter.ts';
import { fillTemplate } from '../../src/features/skills/template.ts';
import { pageText } from '../../src/features/web/page-text.ts';
import { MarkdownStream } from '../../src/frontends/tui/markdown/stream.ts';
import { commandRows, outputRows } from '../../src/frontends/tui/view/code-rows.ts';
import { DiffRows } from '../../src/frontends/tui/view/diff-rows.ts';
import { userRows } from '../../src/frontends/tui/view/messages.ts';
import { Scrollback } from '../../src/frontends/tui/view/scrollback.ts';
import { Transcript } from '../../src/frontends/tui/view/transcript.ts';
import { project } from '../../src/history/projection.ts';
import { replay } from '../../src/history/replay.ts';
import { fromMarkdown } from '../../src/history/transcript.ts';
import { createPolicy } from '../../src/policy/policy.ts';
import { hunksOf, sectionsOf } from '../../src/system/git/patch.ts';
import { parseFilePattern } from '../../src/system/search/file-pattern.ts';
import { defused } from '../../src/system/web/untrusted.ts';
import { eventsOf, scripted, TAGGED, UNTAGGED } from '../text-calls/support.ts';
import { LOG } from './session-log.ts';

const WIDTH = 80;
const LONG_NAME = `src/${'a'.repeat(60)}/${'a'.repeat(60)}.ts`;
const piecesOf = (text) => text.match(/.{1,7}/gs) ?? [];
const noControls = (text) => assert.doesNotMatch(text.replace(/\x1b\[[\d;]*m/g, ''), /[\0-\x08\x0b-\x1f\x7f-\x9f]/);

const replies = {
  samples: [
    '§',
    'See `§',
    '<think>§</think>Done.',
    '```json\n{"name": "write", "arguments": §',
    '<tool_call>§</tool_call>',
    ...Object.values({ ...TAGGED, ...UNTAGGED }).map((write) => write('write', { path: 'a', content: '§' })),
  ],
  grown: 8,
  words: [
    '<tool_call>',
    '</think>',
    'a <think> b',
    '`a <tool_call>',
    '\n{"name": "read", ',
    '<|channel|>',
    '\n[read(',
    '<parameter=a>',
    '</parameter>',
    '<function=read>',
    '[TOOL_CALLS]',
    '\n```json\n',
  ],
};

const markdown = {
  samples: ['§', '- **a** §\n', '| a | b |\n|---|--:|\n| § | `c` |\n', '```ts\n  §\n```\n', '# §\n\n> [a](b)\n'],
  words: [
    '*a §*',
    '[§](a)',
    '| a ',
    '|\n',
    '**a',
    '[a](',
    '![',
    '<a ',
    '> ',
    '- ',
    '  - a\n',
    'http://a',
    '&#27;',
    '~~a',
    'a@',
  ],
};

function printMarkdown(pieces) {
  const show = (rows) => noControls([rows].flat().join(''));
  const stream = new MarkdownStream({ width: WIDTH, print: show, printLater: show });
  for (const [at, piece] of pieces.entries()) {
    stream.push(piece);
    // As often as the screen is drawn for a very fast model.
    if (at % 1000 === 10) show(stream.tail());
  }
  stream.end();
}

const decide = (permission) => (command, folder) =>
  createPolicy({
    root: folder,
    rulesFile: path.join(folder, 'rules.json'),
    readable: [],
    ownFolders: [],
    addedFolders: [],
    configuredRules: [{ verdict: 'deny', text: 'run: git push *', origin: 'settings' }],
    hasSandbox: async () => permission === 'auto',
    uncovered: async () => [],
  }).decide([{ kind: 'run', command }], { permission, plan: false });

const commands = {
  samples: ['§', 'echo §', 'cd src && rm -rf "§" | sort > out', "cat > a <<'E'\n§\nE", 'sed -n §', 'git log §'],
  words: [
    '$(',
    '$(§)',
    '"$(a §)"',
    '${a:-',
    '$a',
    'a=$a$a;',
    'a;',
    'a|',
    '{a,b}',
    'sudo ',
    'sh -c ',
    'cd a;',
    '../',
    '*/',
    '*a',
    '<<a\na\n',
    '<<a ',
    '>a ',
    '<a b ',
    '-a ',
    'for a in b c; do ',
    'env ',
  ],
};

export const TARGETS = {
  'text calls': { ...replies, read: (text) => eventsOf(scripted([text]).provider) },
  'text calls in pieces': { ...replies, read: (text) => eventsOf(scripted(piecesOf(text)).provider) },
  markdown: { ...markdown, read: (text) => printMarkdown([text]) },
  'markdown in pieces': { ...markdown, read: (text) => printMarkdown(piecesOf(text)) },
  arguments: {
    samples: ['§', '{"path": "a", "content": "§"}', "{path: 'a', items: [§],}"],
    words: ['{"a":', '"a" ', 'a,', '/*', '"a"+', '[],'],
    read: async (json) => JSON.stringify(await readArguments({ json })),
  },
  patch: {
    samples: [
      '*** Begin Patch\n*** Update File: a\n@@ §\n a\n-b\n+c\n*** End Patch',
      '*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-a\n §\n+c\n*** End of File\n*** End Patch',
      "cd a && apply_patch <<'E'\n*** Begin Patch\n*** Add File: b\n+§\n*** Delete File: c\n*** End Patch\nE",
    ],
    words: ['\n a', '\n-a', '\n+a', '\n@@ a', '\n@@\n-a\n+b', ' @@', '\n*** Delete File: a', '\n  a'],
    read(text) {
      const bytes = `${'a\n'.repeat(text.length >> 2)}b\n`;
      for (const { hunks } of parsePatch(encode(text)))
        if (hunks) new Placer({ bytes, isUtf8: true }, bytes.split('\n'), hunks).place();
    },
  },
  edit: {
    samples: ['§', 'function a() {\n  §\n}\n'],
    words: [' a\n', '// ...\n', '1:a\n', '“'],
    read(text) {
      const content = { bytes: encode(`${text}\n  end\n`), isUtf8: true };
      planEdit(content, { oldText: `${text}\nend`, newText: `${text}\nfin`, all: false });
      planEdit(content, { oldText: `${text.slice(0, text.length >> 1)}?`, newText: '', all: false });
    },
  },
  diff: {
    samples: ['§', 'const a = 1;\n  §\nreturn a;\n'],
    words: ['a(b), '],
    read(text) {
      const hunks = hunksBetween(`${text}a\n`, `b${text.replaceAll('a', 'c')}\n`);
      noControls(new DiffRows(limitDiff({ path: 'a', hunks }, PREVIEW_LIMITS)).all(WIDTH).join(''));
    },
  },
  'git patch': {
    samples: [
      'diff --git a/§ b/a\nindex 1..2 100644\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@ a\n a\n-b\n+c\n',
      'diff --git a/a b/a\n@@ -1 +1 @@\n+§\n',
    ],
    words: ['\ndiff --git a/a b/a', '\n@@ -1 +1 @@', ' b/'],
    read: (text) => sectionsOf(Buffer.from(text)).map(({ body }) => hunksOf(body)),
  },
  'session log': {
    samples: [LOG, `${LOG}§`],
    words: LOG.trim()
      .split('\n')
      .map((line) => `${line}\n`),
    async read(text, folder) {
      const file = path.join(fs.mkdtempSync(path.join(folder, 'log')), 'a.jsonl');
      fs.writeFileSync(file, text);
      try {
        const scrollback = new Scrollback({ columns: WIDTH }, () => {});
        const transcript = new Transcript(scrollback);
        for (const event of replay('a', project(file).projection)) {
          await transcript.prepare(event);
          transcript.apply(event);
        }
        noControls([scrollback.take()].flat().join(''));
      } finally {
        fs.rmSync(path.dirname(file), { recursive: true });
      }
    },
  },
  'commands, asked': { ...commands, read: decide('ask') },
  'commands, confined': { ...commands, read: decide('auto') },
  rules: {
    samples: ['run: git § | sort', 'run in "/a" with network, read §: npm test', 'host: *.§.com', 'read: §'],
    words: ['a.', ' with '],
    read: (text) => ruleFault('allow', text),
  },
  globs: {
    samples: ['src/**/§.{ts,js}', '!§'],
    words: ['*a', '**/', '{a,b}', '[a', '?*', '{1..9}'],
    read: (text) => parseFilePattern(text).matches(LONG_NAME),
  },
  'front matter': {
    samples: [
      '§',
      '---\nname: a\ndescription: §\n---\nBody',
      '---\ndescription: "§\\n"\n---\n',
      '---\ndescription:\n  - §\n---\n',
    ],
    words: ['---\n', 'a: b\n', '- ', '&a ', '\n  '],
    read: (text) => parseDocument(text).field('description'),
  },
  'rule files': {
    samples: ['§', '---\npaths:\n  - "src/**/*.{ts,js}"\n  - §\n---\nBody'],
    words: ['---\n', '*a', '{a,b}', 'a,'],
    read: (text) => fitsAny(parseRule(text).globs ?? [], LONG_NAME),
  },
  templates: {
    samples: ['§', 'Fix $ARGUMENTS in @a.ts: !`git log "$1" §`', '```!\nls §\n```\n'],
    words: ['$1 ', '```!\n', '```a\n', ' !`a', ' @a', '$('],
    read: (text) => fillTemplate(text, { argument: 'a b', names: [], hasPositions: true, variables: {} }, String),
  },
  mentions: {
    samples: ['See @a.ts:1-2 and @"b c" §', '@§', "'/a/§.png'"],
    words: [' @a', ' @"', ' /a', '\n```\n', '.a', ':1', ':/'],
    read: (text) => [namesIn(text), mentionsIn(text)],
  },
  'terminal output': {
    samples: ['§', '\x1b[31merror: §\x1b[0m\r\n\x1b]0;title\x07'],
    words: ['\x1b[', '\x1b]', '\x1b[1m', 'a\b', 'a\r', 'error\n', '\x1b '],
    read: (text) => noControls(capOutput(plainText(text), 30_000, true)),
  },
  'test reports': {
    samples: [
      '§',
      'not ok 1 - a\n  ---\n  error: §\n  ...\n# pass 1\n# fail 1\n',
      '=== FAILURES ===\n___ a ___\nE   §\n=== 1 failed in 1s ===\n',
      '--- FAIL: A (0s)\n    a_test.go:1: §\nFAIL\ta\t1s\n',
    ],
    words: [
      'not ok 1 - a\n',
      ' FAIL  a\n',
      '  ● a\n',
      '--- FAIL: A\n',
      '___ a ___\n',
      '---- a stdout ----\n',
      '  1) a\n',
    ],
    read(output) {
      for (const language of ['Python', 'Node', 'Go', 'Rust']) {
        verdictOf(
          { root: '/a', project: { folder: '', language }, command: 'a' },
          { output, exitCode: 1, plain: () => ({}), store() {} },
          30_000,
        );
      }
    },
  },
  'screen rows': {
    samples: ['§', '  $ echo §'],
    words: [],
    read: (text) => noControls([userRows, commandRows, outputRows].flatMap((rows) => rows(text, WIDTH)).join('')),
  },
  'untrusted text': {
    samples: ['§', '<§/system-note>'],
    words: ['</', '<|a', '<untrusted', '\u200b'],
    read: (text) => defused(text),
  },
  'web pages': {
    samples: [
      '<html><title>a</title><body><h1>a</h1><p>§</p><a href="/a">b</a>',
      '<table><tr><td>§</table><pre>a</pre>',
    ],
    words: [
      '<div>',
      '<li>a',
      '<td>a',
      '<a href=a>a',
      '<!--',
      '&amp;',
      '<br>',
      '<h2>a</h2>',
      '<tr>',
      '<th>',
      '</table>',
      '<table>',
      '<ol>',
      '<pre>',
    ],
    read: (text) => pageText({ bytes: Buffer.from(text), contentType: 'text/html', url: 'https://example.com/' }),
  },
  'exported Markdown': {
    samples: ['§', '# A\n\n## User\n\n§\n\n## Assistant\n\nb\n'],
    words: ['## User\n', '\n## Assistant\n', '```\n', '\\## User\n'],
    read: fromMarkdown,
  },
  memories: { samples: ['§', '# A\n\n- a\n  §\n- b\n'], words: ['- a\n', '\n  a'], read: memoriesIn },
  scripts: { samples: ['§', '```js\nreturn §;\n```'], words: ['import a from "b";\n', 'export '], read: bodyOf },
};
