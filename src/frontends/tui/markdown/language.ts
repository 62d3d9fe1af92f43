/** Where the highlighter does not know a language by its files' extension or name. */
const LANGUAGES = new Map(
  Object.entries({
    h: 'c',
    cc: 'cpp',
    cxx: 'cpp',
    hpp: 'cpp',
    htm: 'html',
    svg: 'xml',
    pyi: 'python',
    ex: 'elixir',
    exs: 'elixir',
    ml: 'ocaml',
    pl: 'perl',
    patch: 'diff',
    gradle: 'groovy',
    gemfile: 'ruby',
    env: 'dotenv',
  }),
);

/** The highlighter's name for the language of a file. It leaves one that it does not know uncoloured. */
export function languageOf(path: string): string {
  const ending = (path.split(/[\\/.]/).at(-1) as string).toLowerCase();
  return LANGUAGES.get(ending) ?? ending;
}
