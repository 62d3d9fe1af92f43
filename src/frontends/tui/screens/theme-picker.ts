import { DENSITIES, type ThemeEntry } from '../../../core/theme-service.ts';
import type { Client, Page, Screen } from '../client.ts';
import { isBackKey, keyOf, type Press } from '../input/keys.ts';
import type { Highlighter } from '../markdown/highlighter.ts';
import type { Look } from '../terminal/appearance.ts';
import { hangLines, padEnd, printable, widthOf } from '../terminal/layout.ts';
import { hasColour, theme } from '../terminal/theme.ts';
import { listRows } from '../view/list.ts';
import { noticeRows } from '../view/messages.ts';
import { keyBar, titleBar } from './bars.ts';
import { themeSample } from './theme-sample.ts';

const AFTER_FIRST_PAGE_MS = 20;
const MAX_LIST_WIDTH = 24;
const MIN_SAMPLE_WIDTH = 42;
/** In a window too narrow for the list to stand beside the sample. */
const STACKED_LIST_ROWS = 3;

async function save(client: Client, { theme: name, density }: Look): Promise<void> {
  const { warning } = await (await client.session.service('themes')).save({ theme: name, density });
  const unseen = hasColour ? '' : ' Colour is off in this terminal.';
  client.notify(warning ? 'warning' : 'info', warning ?? `The theme is ${name}, ${density}.${unseen}`);
}

/** The whole window takes on the selected theme. */
class ThemePicker implements Screen {
  readonly #before: Look;
  #highlighter?: Highlighter;
  #look: Look;
  #sample: (width: number) => string[] = () => [];

  constructor(
    private readonly client: Client,
    private readonly entries: ThemeEntry[],
  ) {
    this.#before = this.#look = client.appearance.look;
    this.#preview({});
    // The first page does not wait for the highlighter's thread.
    setTimeout(
      () =>
        client.attempt(async () => {
          this.#highlighter = await client.highlighter();
          this.#redrawSample();
        }),
      AFTER_FIRST_PAGE_MS,
    );
  }

  get #selected(): number {
    return this.entries.findIndex(({ name }) => name === this.#look.theme);
  }

  page(width: number, height: number): Page {
    const { description = '', fault } = this.entries[this.#selected] ?? {};
    const items = this.entries.map(({ name }) => ({ label: name }));
    const sample = (room: number): string[] => [
      ...hangLines('', printable(description), room, theme.faint),
      '',
      ...(fault ? noticeRows('error', fault, room) : this.#sample(room)),
    ];
    const listWidth = Math.min(MAX_LIST_WIDTH, Math.max(...items.map(({ label }) => widthOf(label))) + 4);
    const room = width - listWidth - 4;
    let body: string[];
    if (room < MIN_SAMPLE_WIDTH) {
      const list = listRows(items, this.#selected, width - 1, STACKED_LIST_ROWS);
      body = [...list, theme.border('─'.repeat(width - 2)), ...sample(width - 2)];
    } else {
      const [list, right] = [listRows(items, this.#selected, listWidth, height - 2), sample(room)];
      const divider = theme.border('│');
      body = Array.from(
        { length: height },
        (_, y) => `${padEnd(list[y] ?? '', listWidth)}${divider} ${right[y] ?? ''}`,
      );
    }
    const densities = DENSITIES.map((name) =>
      name === this.#look.density ? theme.selected(`● ${name}`) : theme.faint(`○ ${name}`),
    );
    const keys: [string, string][] = [
      ['↑↓', 'theme'],
      ['tab', 'density'],
      ['enter', 'save'],
      ['esc', 'back'],
    ];
    const rows = Array.from({ length: Math.max(0, height - 2) }, (_, y) => ` ${body[y] ?? ''}`);
    return {
      rows: [
        titleBar('Theme', `${this.#selected + 1}/${items.length}`, densities.join('  '), width),
        ...rows,
        keyBar(keys, width),
      ],
    };
  }

  press(press: Press): void {
    const key = keyOf(press);
    const [at, count] = [this.#selected, this.entries.length];
    const select = (index: number): void => this.#preview({ theme: this.entries.at(index % count)?.name });
    if (['down', 'j'].includes(key)) select(at + 1);
    else if (['up', 'k'].includes(key)) select(at - 1);
    else if (['home', 'pageup', 'g'].includes(key)) select(0);
    else if (['end', 'pagedown', 'G'].includes(key)) select(-1);
    else if (['tab', 'left', 'right'].includes(key))
      this.#preview({ density: DENSITIES.find((other) => other !== this.#look.density) });
    else if (isBackKey(press)) {
      this.client.close(this);
      this.client.attempt(() => this.client.appearance.show(this.#before));
    } else if (key === 'enter' && !this.entries[at]?.fault) {
      this.client.close(this);
      this.client.attempt(() => save(this.client, this.#look));
    }
  }

  #preview(change: Partial<Look>): void {
    const { client } = this;
    this.#look = { ...this.#look, ...change };
    const look = this.entries[this.#selected]?.fault ? this.#before : this.#look;
    client.attempt(async () => {
      await client.appearance.show(look);
      this.#redrawSample();
    });
  }

  #redrawSample(): void {
    this.#sample = themeSample({ highlighter: this.#highlighter, onColoured: () => this.client.redraw() });
  }
}

/** `argument` may name a theme, a density or both, which are then set without a preview. */
export async function chooseTheme(client: Client, argument: string): Promise<void> {
  if (!argument) {
    const entries = await (await client.session.service('themes')).list();
    client.show(new ThemePicker(client, entries));
    return;
  }
  const words = argument.toLowerCase().split(/\s+/);
  const { look } = client.appearance;
  const density = DENSITIES.find((name) => words.includes(name)) ?? look.density;
  const chosen = { ...look, density, theme: words.filter((word) => word !== density).join(' ') || look.theme };
  await client.appearance.show(chosen);
  await save(client, chosen);
}
