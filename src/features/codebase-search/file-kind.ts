// How likely a file is to be what a question is after, by its path.

interface Kind {
  path: RegExp;
  weight: number;
  /** A question with such a word is after this kind. */
  asked?: RegExp;
}

const KINDS: Kind[] = [
  {
    path: /[.-]min\.\w+$|\.(map|snap|svg|lock|po|pot)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|RECORD)$/,
    weight: 0.2,
  },
  { path: /(^|\/)(dist|build|out|generated|bundles?)\/|[._]generated\.|_pb2\.py$|\.pb\.\w+$/, weight: 0.55 },
  {
    path: /(^|\/)(tests?|__tests__|specs?|testdata|fixtures|__mocks__|e2e)\/|(^|\/)test_|[._-](test|spec)(-d)?\.\w+$|Tests?\.\w+$/,
    weight: 0.55,
    asked: /\b(tests?|tested|specs?|fixtures?)\b/,
  },
  {
    path: /\.(mdx?|rst|txt|adoc)$|(^|\/)(docs?|examples?|samples?)\/|(^|\/)(README|LICENSE|METADATA|CHANGES)$/,
    weight: 0.55,
    asked: /\b(docs?|readme|guide|examples?|changelog|licen[cs]e)\b/,
  },
  {
    path: /\.(json|ya?ml|toml|xml|csv|tsv|ini)$/,
    weight: 0.65,
    asked: /\b(config|setting|schema|json|ya?ml|toml|xml)/,
  },
  { path: /\.(d\.[cm]?ts|pyi|h|hpp|flow)$/, weight: 0.75, asked: /\b(types?|interface|header|struct|macro)\b/ },
  { path: /(^|\/)(_?vendor(ed)?|third[_-]party|node_modules)\//, weight: 0.85 },
];

export function kindWeigher(question: string): (name: string) => number {
  const kinds = KINDS.filter(({ asked }) => !asked?.test(question));
  return (name) => kinds.reduce((product, { path, weight }) => (path.test(name) ? product * weight : product), 1);
}
