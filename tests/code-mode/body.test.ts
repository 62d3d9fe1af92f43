import { expect, test } from 'vitest';
import { bodyOf } from '../../src/features/code-mode/body.ts';

test.each([
  ['```js\r\nreturn 1\r\n```', '\r\nreturn 1\r'],
  ['async function main() {\n}\n\nmain();\n', 'async function main() {\n}\n\nreturn main();\n'],
  ['\n(async () => {\n})();', '\nreturn (async () => {\n})();'],
])('%j is taken as it is meant', (given, body) => expect(bodyOf(given)).toBe(body));

test.each(['(async () => {})();\n(async () => {})();', 'async function f() {}\nconst a =\nf()', 'let a;\nother()'])(
  '%j stays as it is',
  (code) => expect(bodyOf(code)).toBe(code),
);
