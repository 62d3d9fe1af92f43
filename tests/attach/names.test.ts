import { expect, test } from 'vitest';
import { namesIn } from '../../src/features/attach/names.ts';

const FILES = [
  'a.ts',
  'src/',
  'my file.md',
  'odd:1',
  '/t/a b.png',
  "/t/it's.png",
  '/t/x.JPG',
  '/t/2\u202fPM.png',
  'C:\\t\\a.png',
  '~/s.webp',
  './r.png',
];
const found = (text) =>
  namesIn(text).flatMap((readings) => {
    const reading = readings.find(({ path }) => FILES.includes(path));
    return reading ? [reading.path, ...(reading.lines ?? [])].join('|') : [];
  });

test.each([
  ['see @a.ts, then (@src/).', ['a.ts', 'src/']],
  [
    "@a.ts's end? @a.ts:10-20. @a.ts:7 @a.ts:7:3 @a.ts#L2-L4",
    ['a.ts', 'a.ts|10|20', 'a.ts|7|7', 'a.ts|7|7', 'a.ts|2|4'],
  ],
  ['@a.ts:20-10 @a.ts:5- @odd:1', ['a.ts|10|20', 'a.ts|5|Infinity', 'odd:1']],
  ['@"my file.md":3-4 @"my file.md" @my\\ file.md', ['my file.md|3|4', 'my file.md', 'my file.md']],
  ['看 @a.ts里的函数', ['a.ts']],
  ['me@a.ts `@a.ts` @ a.ts @. @Component @scope/a.ts', []],
  ['\'/t/a b.png\' "/t/a b.png" /t/a\\ b.png file:///t/a%20b.png', Array(4).fill('/t/a b.png')],
  ["'/t/it'\\''s.png' and /t/x.JPG, ~/s.webp.", ["/t/it's.png", '/t/x.JPG', '~/s.webp']],
  ['/t/2\u202fPM.png C:\\t\\a.png', ['/t/2\u202fPM.png', 'C:\\t\\a.png']],
  ['what is this\n/t/a b.png', ['/t/a b.png']],
  ['````diff\n+ @a.ts /t/x.JPG\n```\n@a.ts\n````\n@src/ `see @a.ts`\n~~~\n@a.ts', ['src/']],
  ['from \'./r.png\' src="/t/x.JPG" url(/t/x.JPG) ![](./r.png) load("/t/x.JPG")', []],
  ['see ./r.png (/t/x.JPG)', ['./r.png', '/t/x.JPG']],
  ['/t/x.JPG.bak https://host/t/x.JPG', []],
])('%j', (text, expected) => expect(found(text)).toEqual(expected));
