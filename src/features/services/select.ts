// ox.select of a service's code.
import { selectAll, selectOne } from 'css-select';
import { DomUtils, parseDocument } from 'htmlparser2';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { isJsonObject, type Json, objectAt } from '../../core/json.ts';

type Node = ReturnType<typeof parseDocument>['children'][number];
type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

const XML = /^\s*<(\?xml|rss|feed)\b(?!.*<html\b)/is;
/** They stand within a line, so no space sets them apart. */
const INLINE =
  /^(a|abbr|b|bd[io]|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong|su[bp]|time|u|var|wbr)$/;

function wordsOf(node: Node): string {
  if (node.type === 'text') return node.data;
  if (!('children' in node) || node.type === 'script' || node.type === 'style') return '';
  const text = node.children.map(wordsOf).join('');
  return 'name' in node && !INLINE.test(node.name) ? ` ${text} ` : text;
}

/** As a reader sees it. A script that is itself selected, as for the JSON in it, is given as it stands. */
const textOf = (element: Element): string =>
  element.type === 'script'
    ? DomUtils.textContent(element).trim()
    : element.children.map(wordsOf).join('').replace(/\s+/g, ' ').trim();

/** `field` is `SELECTOR`, `SELECTOR@ATTRIBUTE` or `@ATTRIBUTE`. */
function fieldOf(element: Element, field: string, options: { xmlMode: boolean }): string | null {
  const [selector = '', attribute] = field.split(/@([\w:-]+)$/);
  const found = selector.trim() ? selectOne<Node, Element>(selector, element, options) : element;
  if (!found) return null;
  return attribute ? (found.attribs[attribute] ?? null) : textOf(found);
}

export function select([html, selector, fields]: Json[]): Json {
  if (typeof html !== 'string' || typeof selector !== 'string')
    throw new ExpectedError('ox.select needs HTML and a CSS selector, as strings.');
  if (!isJsonObject(fields ?? {}) || Object.values(objectAt(fields)).some((field) => typeof field !== 'string'))
    throw new ExpectedError('The fields of ox.select are an object of strings, such as {title: "a", link: "a@href"}.');
  const options = { xmlMode: XML.test(html) };
  try {
    return selectAll<Node, Element>(selector, parseDocument(html, options).children, options).map((element) =>
      isJsonObject(fields)
        ? Object.fromEntries(
            Object.entries(fields).map(([name, field]) => [name, fieldOf(element, String(field), options)]),
          )
        : { text: textOf(element), attributes: element.attribs },
    );
  } catch (error) {
    throw new ExpectedError(`ox.select failed: ${messageOf(error)}`);
  }
}
