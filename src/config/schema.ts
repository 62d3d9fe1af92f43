import * as z from 'zod/mini';
import { AUTH_STYLES, EFFORTS, TOOL_SETS, WIRES } from '../core/model.ts';
import { PERMISSION_MODES, type Rule } from '../core/permission.ts';
import { ruleFault } from '../core/rule.ts';
import { parseSshTarget, SSH_TARGET_FORM } from '../core/ssh-target.ts';
import { DENSITIES } from '../core/theme-service.ts';
import { parseUrl } from './endpoint.ts';

const MAX_TIMEOUT_S = 86_400;
const TABLE = 'a table';

export const SEARCH_ENGINES = ['bing', 'duckduckgo', 'searxng'] as const;
export type SearchEngine = (typeof SEARCH_ENGINES)[number];

/** Each error text completes "KEY must be …". */
const text = (): z.ZodMiniString<string> => z.string('text in quotes').check(z.regex(/\S/, 'more than blank text'));
const matching = (pattern: RegExp, error: string): z.ZodMiniString<string> =>
  z.string(error).check(z.regex(pattern, error));
const texts = (): z.ZodMiniArray<z.ZodMiniString<string>> => z.array(text(), 'a list, such as ["a", "b"]');
const oneOf = <const T extends readonly string[]>(values: T): z.ZodMiniEnum<{ [K in T[number]]: K }> =>
  z.enum(values, `one of ${values.join(', ')}`);

const url = (): z.ZodMiniString<string> =>
  text().check(z.refine((given) => parseUrl(given) !== undefined, 'an http or https URL with no password or query'));

function whole(min: number, max?: number): z.ZodMiniInt {
  const error = `a whole number, ${max ? `from ${min} to ${max}` : `${min} or more`}`;
  return z.int(error).check(z.gte(min, error), z.lte(max ?? Number.MAX_SAFE_INTEGER, error));
}

function dollars(): z.ZodMiniNumber<number> {
  const error = 'a number of US dollars, 0 or more';
  return z.number(error).check(z.gte(0, error));
}

function rules(verdict: Rule['verdict']): z.ZodMiniArray<z.ZodMiniString<string>> {
  const error = ({ input }: { input: unknown }): string | undefined => ruleFault(verdict, String(input));
  const rule = z.string('text in quotes').check(z.refine((input) => !error({ input }), { error }));
  return z.array(rule, 'a list, such as ["run: npm test"]');
}

/** A key, with its line in the reference. */
function described<T extends z.ZodMiniType>(schema: T, description: string): T {
  z.globalRegistry.add(schema as z.ZodMiniType, { description });
  return schema;
}

function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return described(z.optional(schema), description);
}

/** Built only when a file has such a table. */
function tables<T extends z.ZodMiniType>(
  name: z.ZodMiniString<string>,
  table: () => T,
): z.ZodMiniRecord<z.ZodMiniString<string>, z.ZodMiniLazy<T>> {
  return z.record(name, z.lazy(table), TABLE);
}

const provider = () =>
  z.strictObject(
    {
      base_url: key(url(), "The server's URL. Only a built-in provider can do without."),
      ssh: key(
        text().check(z.refine((given) => parseSshTarget(given) !== undefined, SSH_TARGET_FORM)),
        'The machine to reach it through, over SSH. `base_url` is then as that machine sees it.',
      ),
      api_key_env: key(
        matching(/^[A-Z_][A-Z0-9_]*$/, 'the name of a variable, in capitals, and never the key itself'),
        'The variable that holds the key. It wins over a key from `oxbow login`.',
      ),
      wire: key(oneOf(WIRES), 'The wire format, where the URL does not show it.'),
      auth: key(oneOf(AUTH_STYLES), 'How the key is sent, where the URL does not show it.'),
      headers: key(
        z.record(matching(/^[\w.-]+$/, "a header's name"), matching(/^[ -~]*$/, 'one line of ASCII text'), TABLE),
        'More HTTP headers for each request.',
      ),
    },
    TABLE,
  );

const namedModel = () =>
  z.strictObject(
    {
      model: key(text(), 'The model that NAME stands for. Without it, the options are for the model NAME itself.'),
      context_window: key(whole(256), 'The context window, in tokens.'),
      max_output_tokens: key(whole(1), 'The longest reply, in tokens.'),
      effort: key(oneOf(EFFORTS), 'Wins over the top-level `effort`.'),
      thinking_budget: key(
        whole(1),
        'The most tokens that a self-hosted model thinks in one reply. Unset, the effort decides.',
      ),
      slots: key(whole(1), 'How many subagents its server runs at once. Unset, what the server says, or 1 on Ollama.'),
      vision: key(z.boolean('true or false'), 'Whether it can see images. Unset, the catalogue or its server says.'),
      tools: key(oneOf(TOOL_SETS), 'The tool set. Unset, lean for a window up to 16k or a model on a CPU.'),
      price: z.optional(
        z.strictObject(
          {
            input: described(dollars(), 'US dollars for a million tokens of prompt, for the cost in `/status`.'),
            output: described(dollars(), 'The same, for the reply.'),
            cache_read: key(dollars(), 'The same, for tokens read from the cache. Unset, as `input`.'),
            cache_write: key(dollars(), 'The same, for tokens written to the cache. Unset, as `input`.'),
          },
          'a table, such as { input = 3, output = 15 }',
        ),
      ),
      request: key(z.record(z.string(), z.unknown(), TABLE), 'More fields for each request, such as sampling.'),
    },
    TABLE,
  );

const agent = () =>
  z.strictObject(
    {
      command: key(text(), 'The program that speaks ACP. Only a built-in agent can do without.'),
      args: key(texts(), 'Its arguments.'),
      env: key(z.record(text(), z.string('text in quotes'), TABLE), 'More variables for its environment.'),
      pass_env: key(texts(), 'Key variables of the environment that it may see.'),
      mode: key(text(), 'Its own mode to work in. The more it asks, the more Oxbow decides.'),
      plan_mode: key(text(), 'Its own mode for plan and read-only mode. Unset, its `plan` or `read-only`.'),
    },
    TABLE,
  );

const profileKeys = {
  model: key(text(), 'The model to start with.'),
  effort: key(oneOf(EFFORTS), 'How hard the model thinks. Unset, the server decides.'),
  permission_mode: key(
    oneOf(PERMISSION_MODES),
    'What Oxbow may do unasked. In a home or root folder the default is `ask`.',
  ),
  add_dirs: key(texts(), 'More folders that count as part of the workspace.'),
  max_steps: key(
    whole(1),
    'The most model steps in one turn. A goal or a Stop hook that sends the model back starts the count anew.',
  ),
  disabled_tools: key(texts(), 'Tools that the model is neither told of nor may call.'),
  max_retries: key(whole(0, 100), 'The most retries of one failed request.'),
  ignore: key(texts(), 'Patterns that searches skip, beyond `.gitignore`.'),
  sessions_dir: key(text(), 'Where sessions are kept. Unset, `sessions` in the data folder.'),
  system_prompt: key(text(), 'The system prompt. Wins over `system-prompt.md`.'),
  notify: key(
    oneOf(['auto', 'bell', 'off']),
    'How the REPL calls you back. `auto` is a desktop notification where the terminal has them, or else the bell.',
  ),
  notify_after_s: key(whole(0, MAX_TIMEOUT_S), 'Seconds without a key press after which you count as away.'),
  terminal_title: key(z.boolean('true or false'), "Whether the REPL sets the terminal's title."),
  theme: key(text(), "The REPL's colours: a name that `/theme` lists. `auto` goes by the terminal's background."),
  density: key(oneOf(DENSITIES), 'Whether empty rows part the blocks of a turn.'),
  terminal_colours: key(z.boolean('true or false'), "Whether a chosen theme sets the terminal's background too."),
  screen_reader: key(z.boolean('true or false'), 'Whether the REPL prints plain lines, and redraws nothing.'),
  memories: key(z.boolean('true or false'), 'Whether the model gets your memories, and may propose new ones.'),
  model_titles: key(
    z.boolean('true or false'),
    'Whether a hosted `utility` model is asked for a title for each session.',
  ),
  roles: z.optional(
    z.strictObject(
      {
        compactor: key(text(), 'The model that the name `compactor` stands for. Unset, the main model.'),
        reviewer: key(text(), 'The same, for `reviewer`.'),
        committer: key(text(), 'The same, for `committer`.'),
        vision: key(text(), 'The same, for `vision`.'),
        utility: key(text(), 'The same, for `utility`.'),
      },
      TABLE,
    ),
  ),
  permissions: z.optional(
    z.strictObject(
      {
        allow: key(rules('allow'), 'Rules for what needs no approval, such as `run: npm test`.'),
        ask: key(rules('ask'), 'Rules for what always asks.'),
        deny: key(rules('deny'), 'Rules for what is refused in every mode.'),
        reviewer: key(z.boolean('true or false'), 'The `reviewer` model answers in your place what would ask.'),
      },
      TABLE,
    ),
  ),
  web: z.optional(
    z.strictObject(
      {
        search_engine: key(
          oneOf(SEARCH_ENGINES),
          'The only engine that web searches go to. Without it: SearXNG if its address is set, else Bing, then DuckDuckGo.',
        ),
        searxng_url: key(url(), 'The address of your SearXNG instance.'),
      },
      TABLE,
    ),
  ),
  shell: z.optional(
    z.strictObject(
      {
        timeout_s: key(whole(1, MAX_TIMEOUT_S), 'Seconds after which a command is stopped.'),
        sandbox: key(z.boolean('true or false'), 'Whether commands may run in a sandbox. Without one, they ask.'),
        pass_env: key(texts(), 'Key variables of the environment that commands may see.'),
      },
      TABLE,
    ),
  ),
};

export const configSchema = z.strictObject({
  ...profileKeys,
  profile: key(text(), 'The profile that applies when `--profile` names none.'),
  plugins: key(texts(), 'Folders of plugins, beside those in `plugins` in the config folder. Only in your own file.'),
  voice: z.optional(
    z.strictObject(
      {
        model: key(text(), 'The speech model: a name that `/voice model` lists, or a folder. Unset, `tiny`.'),
        language: key(text(), 'The language that you speak, such as `de`. Unset, it is detected.'),
        microphone: key(text(), "A part of the microphone's name. Unset, the system's default."),
        keep_loaded: key(z.boolean('true or false'), 'Whether the speech model stays in memory after a dictation.'),
      },
      TABLE,
    ),
  ),
  desktop: z.optional(
    z.strictObject(
      {
        enabled: key(z.boolean('true or false'), 'Whether the model gets the desktop tools. Only in your own file.'),
        apps: key(
          z.array(
            matching(/^\s*[^*#\s][^*#]*$/, 'the name of one application, as /desktop shows it'),
            'a list, such as ["gedit"]',
          ),
          'The applications that it may see and use. Only in your own file.',
        ),
      },
      TABLE,
    ),
  ),
  providers: z.optional(
    tables(matching(/^(?!hf$)[\w.-]+$/, 'a name of letters, digits and dashes, but not hf'), provider),
  ),
  models: z.optional(tables(text(), namedModel)),
  agents: z.optional(tables(matching(/^(?!hf$)[\w.-]+$/, 'a name of letters, digits and dashes, but not hf'), agent)),
  profiles: key(
    tables(text(), () => z.strictObject(profileKeys, TABLE)),
    'Settings that apply together: any key from `model` to `shell`.',
  ),
});

export type Config = z.infer<typeof configSchema>;
export type ProviderConfig = z.infer<ReturnType<typeof provider>>;
export type AgentConfig = z.infer<ReturnType<typeof agent>>;
export type NamedModel = z.infer<ReturnType<typeof namedModel>>;
