// The user's messages and Oxbow's own remarks, as the transcript and its full view both draw them.
import type { NoticeLevel } from '../../../core/question.ts';
import { hangLines, printable } from '../terminal/layout.ts';
import { theme } from '../terminal/theme.ts';

const NOTICE_LOOKS = { info: ['·', 'faint'], warning: ['!', 'warning'], error: ['✗', 'bad'] } as const;

export function noticeRows(level: NoticeLevel, text: string, width: number): string[] {
  const [mark, token] = NOTICE_LOOKS[level];
  return hangLines(`${theme[token](mark)} `, printable(text), width, theme[token]);
}

export const userRows = (text: string, width: number): string[] =>
  hangLines(`${theme.selected('❯')} `, printable(text), width, theme.strong);
