// The REPL for dumb terminals and screen readers: whole lines, written once, with no escape sequence.
import {
  type CommandInfo,
  commandNamed,
  commandNameIn,
  type Session,
  type SessionEvent,
  type Status,
} from '../../../core/session.ts';
import { HELP, OWN_COMMANDS, QUIT } from '../own-commands.ts';
import { unstyled } from '../terminal/matches.ts';
import { farewellRows } from '../view/farewell.ts';
import { LineTerminal } from './line-terminal.ts';
import { Narrator } from './narrator.ts';
import { PlainQuestion } from './question.ts';

/** The prompt waits until nothing more is printed. */
const QUIET_MS = 50;
/** `npx` passes on a Ctrl+C that has reached Oxbow already. */
const SAME_PRESS_MS = 100;
const SECOND_PRESS_MS = 2000;
const KEYS =
  'A line that ends in \\ goes on in the next. A line during a turn steers it. Ctrl+C interrupts, Ctrl+D quits.';

const describe = ({ model, mode, cwd }: Status): string =>
  `Model ${model ?? 'not chosen'}, mode ${mode.plan ? 'plan' : mode.permission}, folder ${cwd}.`;

class PlainRepl {
  readonly #terminal: LineTerminal;
  readonly #narrator = new Narrator();
  /** The first is being asked. */
  #questions: Extract<SessionEvent, { type: 'question' }>[] = [];
  #asked?: PlainQuestion;
  #commands: CommandInfo[] = [];
  #status?: Status;
  #isInTurn = false;
  #isWorking = false;
  #interruptedAt = 0;
  #quiet?: NodeJS.Timeout;

  constructor(
    private readonly session: Session,
    private readonly onQuit: () => void,
    private readonly reattach?: string,
  ) {
    this.#terminal = new LineTerminal(
      process.stdout,
      (text) => this.#take(text),
      () => this.quit(),
    );
    this.#terminal.say(`Oxbow ${VERSION}. /help lists the commands.`);
  }

  apply(event: SessionEvent): void {
    this.#terminal.say(...this.#narrator.linesOf(event));
    if (event.type === 'opened' || event.type === 'status') {
      const line = describe(event.status);
      if (event.type === 'opened' || (this.#status && line !== describe(this.#status))) this.#terminal.say(line);
      this.#status = event.status;
    }
    if (event.type === 'opened') {
      this.#commands = event.commands;
      for (const past of event.history)
        this.#terminal.say(...this.#narrator.linesOf(past), ...(past.type === 'user' ? [`You: ${past.text}`] : []));
    } else if (event.type === 'turn_start' || event.type === 'turn_end') this.#isInTurn = event.type === 'turn_start';
    else if (event.type === 'commands') this.#commands = event.commands;
    else if (event.type === 'progress') this.#isWorking = Boolean(event.progress && !event.progress.isBackground);
    else if (event.type === 'question') this.#questions.push(event);
    else if (event.type === 'question_closed') this.#close(event.id);
    else if (event.type === 'question_choices' && this.#asked)
      this.#asked.question = { ...this.#asked.question, choices: event.choices };
    this.#goOn();
  }

  interrupt(): void {
    const sinceMs = Date.now() - this.#interruptedAt;
    if (sinceMs < SAME_PRESS_MS) return;
    const isIdle = !this.#isInTurn && !this.#isWorking && !this.#asked;
    this.#interruptedAt = Date.now();
    this.#terminal.endPrompt();
    this.session.send({ type: 'cancel' });
    if (sinceMs < SECOND_PRESS_MS) return void this.quit();
    if (isIdle) this.#terminal.say('Press Ctrl+C again to quit.');
    this.#goOn();
  }

  /** Asks the next question, or prompts for a message. */
  #goOn(): void {
    const [next] = this.#questions;
    clearTimeout(this.#quiet);
    this.#asked ??=
      next &&
      new PlainQuestion(this.#terminal, next.question, (answer) => {
        this.#close(next.id);
        this.session.send({ type: 'answer', id: next.id, answer });
      });
    if (this.#asked) this.#asked.prompt();
    else if (this.#status && !this.#isInTurn && !this.#isWorking)
      this.#quiet = setTimeout(() => this.#terminal.prompt('You: '), QUIET_MS);
  }

  #close(id: number): void {
    if (this.#questions[0]?.id === id) {
      this.#asked?.close();
      this.#asked = undefined;
    }
    this.#questions = this.#questions.filter((open) => open.id !== id);
  }

  #take(typed: string): void {
    const text = typed.trimEnd();
    const name = commandNameIn(text);
    const own = name ? commandNamed([QUIT, HELP, ...OWN_COMMANDS], name) : undefined;
    if (this.#asked) this.#asked.take(typed);
    else if (own === QUIT) return void this.quit();
    else if (own === HELP) {
      const lineOf = ({ name, usage, description }: CommandInfo): string =>
        `/${name}${usage ? ` ${usage}` : ''}: ${description}`;
      this.#terminal.say(...[HELP, ...this.#commands.filter(({ isMessage }) => !isMessage), QUIT].map(lineOf), KEYS);
    } else if (own) this.#terminal.say(`Error: /${name} needs the full-screen REPL.`);
    else if (name) this.session.send({ type: 'command', line: text });
    // Only a single line is known not to be a paste, which may neither run a command nor attach a file.
    else if (/^![^\n]+$/.test(text)) this.session.send({ type: 'shell', command: text.slice(1).trim() });
    else if (text) this.session.send({ type: 'steer', text, typed: text.includes('\n') ? '' : text });
    this.#goOn();
  }

  quit(): void {
    clearTimeout(this.#quiet);
    this.#asked?.close();
    this.#terminal.close();
    this.#terminal.say(...farewellRows([this.#status], this.reattach).map(unstyled));
    this.onQuit();
  }
}

/** Runs until the user quits. `onNextInterrupt` lets a handler take one SIGINT. */
export function runPlain(
  session: Session,
  onNextInterrupt: (handler: () => void) => void,
  reattach?: string,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const repl = new PlainRepl(session, resolve, reattach);
    const interrupt = (): void => {
      onNextInterrupt(interrupt);
      repl.interrupt();
    };
    onNextInterrupt(interrupt);
    (async () => {
      for await (const event of session.events()) repl.apply(event);
      repl.quit();
    })().catch(reject);
  });
}
