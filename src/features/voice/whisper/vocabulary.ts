/** The vocabulary spells each byte as one character: a printable one as itself, the others in order from U+0100. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

export function textReader(vocabulary: Record<string, number>): (tokens: number[]) => string {
  const spellings: string[] = [];
  for (const spelling in vocabulary) spellings[vocabulary[spelling] as number] = spelling;
  return (tokens) => {
    const codes = [...tokens.map((token) => spellings[token] ?? '').join('')].map((letter) => letter.charCodeAt(0));
    return Buffer.from(codes.map((code) => UNPRINTABLE[code - 256] ?? code)).toString();
  };
}
