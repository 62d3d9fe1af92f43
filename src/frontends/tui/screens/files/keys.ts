import { keysAndQuit } from '../bars.ts';
import type { KeyGroup, KeyHint } from '../key-screen.ts';
import type { Explorer } from './explorer.ts';

export const KEY_GROUPS: KeyGroup[] = [
  [
    'Move',
    [
      ['↑ ↓, j k', 'A line; PgUp and PgDn a page; g and G the ends'],
      ['enter, →', 'Open the folder or the file'],
      ['←, esc', 'Close the folder, or back to the tree; q closes'],
      ['p, ctrl+p', 'Go to a file by part of its name'],
      ['tab, 1 to 9', 'Another tab; w closes one'],
      [':', 'Go to a line'],
      ['] [', 'Next or previous change since the last commit'],
    ],
  ],
  [
    'In the tree',
    [
      ['a', 'New file, or with a closing / a new folder'],
      ['r', 'Rename or move'],
      ['d, delete', 'Delete'],
      ['/, n N', 'Search the names in open folders'],
    ],
  ],
  [
    'In a file',
    [
      ['/, n N', 'Find; ctrl+r switches regex, and tab case'],
      ['r', 'Replace: y one, n skips it, a all'],
      ['v', 'Select lines for @'],
    ],
  ],
  [
    'In both',
    [
      ['@', 'Put the path, or the selected lines, in the draft'],
      ['e', 'Edit at this line, in your editor'],
      ['z', 'Undo the last replace, rename or delete'],
    ],
  ],
];

export function keyHints({ focused, tabs, undoable }: Explorer): KeyHint[] {
  const inTree: KeyHint[] = [
    ['enter', 'open'],
    ['p', 'go to'],
    ['@', 'mention'],
    ['a', 'new'],
    ['r', 'rename'],
    ['d', 'delete'],
    ['e', 'edit'],
  ];
  const inFile: (KeyHint | false)[] = [
    focused?.selection ? ['@', 'mention lines'] : ['e', 'edit'],
    ['/', 'find'],
    ['r', 'replace'],
    ['←', 'tree'],
    ['v', 'select'],
    !focused?.selection && ['@', 'mention'],
    Boolean(focused?.changes.length) && ['] [', 'changes'],
    ['p', 'go to'],
    tabs.panes.length > 1 && ['tab', 'next tab'],
    ['w', 'close tab'],
  ];
  const hints = [undoable > 0 && (['z', 'undo'] as KeyHint), ...(focused ? inFile : inTree)];
  return [...hints.filter((hint) => hint !== false), keysAndQuit()];
}
