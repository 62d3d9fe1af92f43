import { type Lexer, Marked, type MarkedExtension, type Tokens } from 'marked';
import { markedTerminal } from 'marked-terminal';
import { printable } from '../terminal/layout.ts';
import { hasColour, theme } from '../terminal/theme.ts';

/** Beyond this a line is shown as it was written, since the parser's time grows faster than its input. */
const MAX_PARSED_CHARS = 4000;
const MARKUP = /[*_`[<\\&~]|:\/\//;

const BOLD = /^\*\*(?!\s)((?:[^*`]|`[^`]*`)+)(?<!\s)\*\*(?!\*)/;
const CJK = /[\u3000-\u9fff\uac00-\ud7a3\uff00-\uffef]/;

/** CommonMark wants a space where bold text starts or ends in punctuation, and Chinese and Japanese have none. */
function boldInCjk(this: { lexer: Lexer }, source: string, _masked: string, before = ''): Tokens.Strong | false {
  const [raw, text] = BOLD.exec(source) ?? [];
  if (!raw || !text || !CJK.test(before + source.slice(0, raw.length + 1))) return false;
  return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) };
}

const same = (text: string): string => text;

const marked = new Marked(
  markedTerminal({
    strong: theme.strong,
    em: theme.emphasis,
    del: hasColour ? theme.struck : (text: string) => `~~${text}~~`,
    codespan: hasColour ? theme.code : (text: string) => `\`${text}\``,
    href: theme.link,
    link: same,
    html: same,
    paragraph: same,
    image: (href: string, _title: unknown, text: string) => `${text} (${theme.link(href)})`,
    emoji: false,
    // A link's target stays visible, and nothing is fetched.
    hyperlinks: false,
  }) as MarkedExtension,
  // One tilde means "about" far more often than it strikes something out.
  { tokenizer: { del: (source) => (source.startsWith('~~') ? false : undefined), emStrong: boldInCjk } },
);

/** Emphasis, code spans and links, as styled text. */
export function renderInline(markdown: string): string {
  const text = printable(markdown);
  if (text.length > MAX_PARSED_CHARS || !MARKUP.test(text)) return text;
  const paragraph = { type: 'paragraph', raw: text, text, tokens: marked.Lexer.lexInline(text, marked.defaults) };
  return marked.parser([paragraph]).trimEnd();
}
