import { ExpectedError } from '../../../../core/errors.ts';
import { plural } from '../../../../core/text.ts';
import type { Page } from '../../client.ts';
import { isBackKey, keyName, keyOf, type Press } from '../../input/keys.ts';
import { truncate } from '../../terminal/layout.ts';
import { theme } from '../../terminal/theme.ts';
import { keyBar } from '../bars.ts';
import { LineInput } from '../line-input.ts';
import { oneRow, spread } from '../names.ts';
import type { Explorer } from './explorer.ts';
import type { FilePane } from './file-pane.ts';
import { inputRow, type Prompt, type Stage } from './prompt.ts';

const switchHint = (name: string, isOn: boolean): string => (isOn ? theme.selected(`${name} on`) : `${name} off`);

/** Finds as the pattern is typed. With `thenReplaces`, Enter goes on to the replacement. */
export function startFind(stage: Stage, explorer: Explorer, pane: FilePane, thenReplaces = false): void {
  const { search, client } = explorer;
  const input = new LineInput(thenReplaces ? ' Replace: ' : ' / ');
  const origin = pane.offset;
  const follow = (): void => {
    const { scroller } = pane;
    const cursor = scroller.cursor;
    search.pattern = input.text;
    client.attempt(async () => {
      await search.settled();
      if (scroller.cursor === cursor) pane.goToMatch(origin);
    });
  };
  search.matchesCase = undefined;
  follow();
  stage.setPrompt({
    view(width) {
      const { rows, caret } = inputRow(input, search.status(pane), width);
      const { isRegex, matchesCase } = search.query;
      const keys: [string, string][] = [
        ['ctrl+r', switchHint('regex', isRegex)],
        ['tab', switchHint('case', matchesCase)],
        ['↑↓', 'matches'],
        ['enter', thenReplaces ? 'next' : 'done'],
      ];
      return { rows: [...rows, keyBar(keys, width)], caret };
    },
    press(press) {
      const name = keyName(press);
      const outcome =
        name === 'backspace' && !input.text ? 'cancelled' : name === 'ctrl+r' ? 'ignored' : input.press(press);
      if (name === 'ctrl+r') search.isRegex = !search.isRegex;
      if (name === 'tab') search.matchesCase = !search.query.matchesCase;
      if (name === 'up' || name === 'down') stepMatch(explorer, pane, name === 'down' ? 1 : -1);
      if (outcome === 'changed' || name === 'ctrl+r' || name === 'tab') follow();
      if (outcome === 'accepted' || outcome === 'cancelled') stage.setPrompt(undefined);
      if (outcome === 'accepted' && thenReplaces && input.text) startReplace(stage, explorer, pane);
      if (outcome !== 'cancelled') return;
      endSearch(explorer);
      pane.goToOffset(origin);
    },
  });
}

export function endSearch({ search }: Explorer): void {
  search.pattern = '';
  void search.settled();
}

export function stepMatch({ client, search }: Explorer, pane: FilePane, step: 1 | -1): void {
  client.attempt(async () => {
    await search.settled();
    pane.goToMatch(pane.offset + Number(step > 0 && pane.match !== undefined), step);
  });
}

/** Asks for the pattern too, unless there is a search. */
export function startReplace(stage: Stage, explorer: Explorer, pane: FilePane): void {
  const { search } = explorer;
  if (!search.pattern) {
    startFind(stage, explorer, pane, true);
    return;
  }
  const help = search.isRegex ? '$1 is a group, \\n a new line' : 'nothing deletes it';
  const input = new LineInput(` Replace ${truncate(oneRow(search.pattern), 16)} with: `, '', help);
  stage.setPrompt({
    view: (width) => inputRow(input, search.status(pane), width),
    press(press) {
      const outcome = input.press(press);
      if (outcome === 'accepted' || outcome === 'cancelled') stage.setPrompt(undefined);
      if (outcome !== 'accepted') return;
      stage.run(async () => {
        await search.settled();
        if (pane.found?.failure) throw new ExpectedError(pane.found.failure);
        if (pane.matches.count === 0) return 'There is nothing to replace.';
        pane.goToMatch(pane.offset);
        stage.setPrompt(new Round(stage, explorer, pane, input.text));
        return undefined;
      });
    },
  });
}

/** Goes once round the file from the current match, and asks at each. */
class Round implements Prompt {
  #version: string;
  /** Where the round began, and so where it ends. */
  #stop: number;
  #at: number;
  #hasWrapped = false;
  #isAtStart = true;
  #replaced = 0;

  constructor(
    private readonly stage: Stage,
    private readonly explorer: Explorer,
    private readonly pane: FilePane,
    private readonly replacement: string,
  ) {
    this.#version = pane.content?.version ?? '';
    this.#at = pane.offset;
    this.#stop = pane.offset;
  }

  view(width: number): Page {
    const { search } = this.explorer;
    const [from, to] = [search.pattern, this.replacement].map((text) => truncate(oneRow(text), (width - 20) >> 1));
    const change = ` ${theme.bad(from as string)} ${theme.faint('→')} ${to ? theme.good(to) : theme.faint('nothing')}`;
    const keys: [string, string][] = [
      ['y', 'replace'],
      ['n', 'skip'],
      ['a', this.#isAtStart ? 'all' : 'the rest'],
      ['esc', 'stop'],
    ];
    return { rows: [spread(change, search.status(this.pane), width - 1), keyBar(keys, width)] };
  }

  press(press: Press): void {
    const key = keyOf(press);
    if (isBackKey(press)) this.stage.run(async () => this.#end());
    else if (key === 'y' || key === 'n' || key === 'a') {
      this.stage.run(() =>
        this.#answer(key).catch((error) => {
          this.#end();
          throw error;
        }),
      );
    }
  }

  async #answer(key: 'y' | 'n' | 'a'): Promise<string | undefined> {
    const { explorer, pane, replacement } = this;
    if (pane.content?.version !== this.#version) {
      throw new ExpectedError(`${explorer.nameOf(pane.path)} has changed on disk. Look at it again; r starts anew.`);
    }
    const { starts, ends } = pane.matches;
    let next = Math.max(this.#at + 1, ends[starts.indexOf(this.#at)] ?? 0);
    if (key !== 'n') {
      const only = key === 'y' ? [this.#at] : this.#isAtStart ? undefined : this.#left(this.#at);
      const request = { file: pane.path, version: this.#version, query: explorer.search.query, replacement, only };
      const { count, grewBy } = await explorer.service.replace(request);
      this.#replaced += count;
      explorer.undoable += Number(count > 0);
      await explorer.refreshFile();
      await explorer.search.settled();
      this.#version = pane.content?.version ?? '';
      next += grewBy;
      if (this.#hasWrapped) this.#stop += grewBy;
    }
    const [at] = key === 'a' ? [] : this.#left(next);
    if (at === undefined) return this.#end();
    this.#hasWrapped ||= at < next;
    [this.#at, this.#isAtStart] = [at, false];
    pane.goToOffset(at);
    return undefined;
  }

  /** The starts of the matches from `from` on that the round has yet to reach, in its order. */
  #left(from: number): number[] {
    const { starts } = this.pane.matches;
    const [later, earlier] = [starts.filter((start) => start >= from), starts.filter((start) => start < this.#stop)];
    return this.#hasWrapped ? earlier.filter((start) => start >= from) : [...later, ...earlier];
  }

  #end(): string | undefined {
    this.stage.setPrompt(undefined);
    if (this.#replaced === 0) return undefined;
    endSearch(this.explorer);
    return `Replaced ${plural(this.#replaced, 'match', 'matches')}. z takes back the last step.`;
  }
}
