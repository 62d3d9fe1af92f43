const CODE = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))|(?<!`)(`{1,2})(?!`)[^\n]{1,2000}?\2/gm;

/** The `@words` of a Markdown text, without their `@`. Those in code are left out. */
export function mentionsIn(markdown: string): string[] {
  if (!markdown.includes('@')) return [];
  const matches = markdown.replace(CODE, ' ').matchAll(/(?<=^|[\s([*])@("[^"\n]{1,1024}"|(?:\\ |[^\s*]){1,1024})/g);
  return [...new Set(Array.from(matches, ([, word]) => word as string))];
}
