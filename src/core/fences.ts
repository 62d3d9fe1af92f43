// Code in Markdown text.

/** `text` as a code block that none of its own backticks can end. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** `text` less its code blocks, and with each code span cut down to a backtick. */
export function withoutCode(text: string): string {
  let open = '';
  const isProse = (line: string): boolean => {
    const [, fence = '', after = ''] = /^ *(`{3,}(?!.*`)|~{3,})(.*)/.exec(line.slice(0, 200)) ?? [];
    if (!open) open = fence;
    else if (fence.startsWith(open) && !after.trim()) open = '';
    return !open && !fence;
  };
  return text
    .split('\n')
    .filter(isProse)
    .join('\n')
    .replace(/`[^`\n]+`/g, '`');
}
