// ox.select of a service's code.
import { selectAll, selectOne } from 'css-select';
import { DomUtils, parseDocument } from 'htmlparser2';
import { ExpectedError, messageOf } from '../../core/errors.ts';
import { isJsonObject, type Json } from '../../core/json.ts';

type Node = ReturnType<typeof parseDocument>['children'][number];
type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

const textOf = (element: Element): string => DomUtils.innerText(element).replace(/\s+/g, ' ').trim();

/** `field` is `SELECTOR`, `SELECTOR@ATTRIBUTE` or `@ATTRIBUTE`. */
function fieldOf(element: Element, field: string): string | null {
  const [selector = '', attribute] = field.split(/@([\w:-]+)$/);
  const found = selector.trim() ? selectOne<Node, Element>(selector, element) : element;
  if (!found) return null;
  return attribute ? (found.attribs[attribute] ?? null) : textOf(found);
}

export function select([html, selector, fields]: Json[]): Json {
  if (typeof html !== 'string' || typeof selector !== 'string')
    throw new ExpectedError('ox.select needs HTML and a CSS selector, as strings.');
  try {
    return selectAll<Node, Element>(selector, parseDocument(html).children).map((element) =>
      isJsonObject(fields)
        ? Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, fieldOf(element, String(field))]))
        : { text: textOf(element), attributes: element.attribs },
    );
  } catch (error) {
    throw new ExpectedError(`ox.select failed: ${messageOf(error)}`);
  }
}
