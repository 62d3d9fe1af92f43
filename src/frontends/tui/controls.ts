import { commandNamed, commandNameIn } from '../../core/session.ts';
import type { Client, OwnCommand } from './client.ts';
import { keyName, type Press } from './input/keys.ts';
import { OWN_COMMANDS } from './own-commands.ts';
import { theme } from './terminal/theme.ts';
import type { Activity } from './view/activity.ts';
import { helpRows } from './view/chrome.ts';
import type { Transcript } from './view/transcript.ts';

const SECOND_PRESS_MS = 2000;
const SECOND_PRESS_HINTS = {
  'ctrl+c': () => theme.warning('  Press ctrl+c again to quit'),
  esc: () => theme.faint('  Press esc again to go back to a turn'),
  'ctrl+x': () => theme.faint('  Now ctrl+e opens your editor, ctrl+u undoes'),
};
/** Readline's keys that follow Ctrl+X. */
const AFTER_CTRL_X: Record<string, string> = { 'ctrl+e': 'ctrl+g', 'ctrl+u': 'ctrl+_' };

type FirstKey = keyof typeof SECOND_PRESS_HINTS;

export interface ControlsHost {
  client: Client;
  transcript: Transcript;
  activity: Activity;
  /** Code that may take the next keys is being loaded. */
  holdKeys(until?: Promise<unknown>): void;
  /** The user has just typed, or has just finished by sending. */
  setTyping(isTyping: boolean): void;
  quit(): void;
}

/** What the keys do while the composer has them, and where a line goes that is sent from it. */
export class Controls {
  /** The key whose second press is waited for. */
  #awaited?: { key: FirstKey; timer: NodeJS.Timeout };

  constructor(private readonly host: ControlsHost) {}

  /** In the footer's place. */
  get hint(): string | undefined {
    return this.#awaited && SECOND_PRESS_HINTS[this.#awaited.key]();
  }

  press(given: Press): void {
    const { client, activity } = this.host;
    const { composer } = client;
    const first = this.#awaited?.key;
    clearTimeout(this.#awaited?.timer);
    this.#awaited = undefined;
    const chord = first === 'ctrl+x' && 'name' in given && AFTER_CTRL_X[given.name];
    const press = chord ? { name: chord } : given;
    const name = keyName(press);
    const { isEmpty } = composer.draft;
    if (composer.pressInMenu(press)) this.host.setTyping(true);
    else if (name === 'ctrl+d' && composer.isInPasteMode) this.#submit('steer');
    else if (name === 'ctrl+d' && isEmpty) this.host.quit();
    else if (this.runKey(name)) return;
    else if (isEmpty && 'text' in press && press.text === '?' && !press.paste && !composer.isInPasteMode)
      this.#run(() => this.#showKeys(), '');
    else if (activity.hasPending && (name === 'alt+up' || (name === 'up' && isEmpty)))
      client.session.send({ type: 'withdraw' });
    else if (composer.pressInDraft(press)) this.host.setTyping(true);
    else if (name === 'enter') this.#submit('steer');
    else if (name === 'tab' && activity.isInTurn) this.#submit('prompt');
    else if (name === 'shift+tab')
      client.session.send({ type: 'command', line: client.status()?.mode.plan ? '/act' : '/plan' });
    else if (name === 'esc') this.#escape(isEmpty, first === name);
    else if (name === 'ctrl+c') this.#interrupt(isEmpty, first === name);
    else if (name === 'ctrl+x') this.#awaitSecond(name);
  }

  /** False when no command has that key. */
  runKey(name: string): boolean {
    const own = OWN_COMMANDS.find(({ key }) => key === name);
    if (own) this.#run(own.run, '', own.holdsKeys);
    return own !== undefined;
  }

  send(type: 'steer' | 'prompt', text: string, typed?: string): void {
    const { client, transcript } = this.host;
    const word = /^\/(\S+)/.exec(text)?.[1]?.toLowerCase() ?? '';
    const known = commandNamed(client.commands(), word);
    const name = known?.isMessage ? undefined : commandNameIn(text);
    const own = name && commandNamed(OWN_COMMANDS, name);
    if (name) transcript.printCommand(text);
    if (own) this.#run(own.run, text.slice(name.length + 1).trim(), own.holdsKeys);
    else if (name === 'quit' || name === 'exit') this.host.quit();
    else if (name === 'help') transcript.printBlock(helpRows(client.commands(), transcript.width));
    else if (name) client.session.send({ type: 'command', line: text });
    else if (text) client.session.send({ type, text, typed: known?.isMessage ? typed || `/${word}` : typed });
  }

  #run(run: OwnCommand['run'], argument: string, holdsKeys = false): void {
    const { client } = this.host;
    client.composer.closeMenus();
    const running = (async () => run(client, argument))();
    client.attempt(() => running);
    this.host.holdKeys(holdsKeys ? running.catch(() => {}) : undefined);
  }

  async #showKeys(): Promise<void> {
    const { composer } = this.host.client;
    composer.overlay = new (await import('./input/key-help.ts')).KeyHelp(composer, (press) => this.press(press));
  }

  #escape(isDraftEmpty: boolean, isSecond: boolean): void {
    const isIdle = isDraftEmpty && !this.host.activity.isInterruptible;
    this.host.client.session.send(isIdle && isSecond ? { type: 'command', line: '/rewind' } : { type: 'cancel' });
    if (isIdle && !isSecond) this.#awaitSecond('esc');
  }

  #awaitSecond(key: FirstKey): void {
    const timer = setTimeout(() => {
      this.#awaited = undefined;
      this.host.client.redraw();
    }, SECOND_PRESS_MS);
    this.#awaited = { key, timer };
  }

  #interrupt(isDraftEmpty: boolean, isSecond: boolean): void {
    const { composer, session } = this.host.client;
    composer.isInPasteMode = false;
    if (isSecond) this.host.quit();
    else if (!isDraftEmpty) composer.draft.take();
    else {
      session.send({ type: 'cancel' });
      this.#awaitSecond('ctrl+c');
    }
  }

  #submit(type: 'steer' | 'prompt'): void {
    const { composer } = this.host.client;
    this.host.setTyping(false);
    composer.isInPasteMode = false;
    const { isShellCommand, typed } = composer.draft;
    const text = composer.draft.take();
    const command = text.slice(1).trim();
    if (!isShellCommand) this.send(type, text, typed);
    else if (command) this.host.client.session.send({ type: 'shell', command });
  }
}
