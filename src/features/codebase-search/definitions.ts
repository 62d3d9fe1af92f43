// Tells a line that defines a name from one that uses it, in most languages, without parsing any.

const KEYWORD =
  /\b(?:function\*?|def|defp|fn|fun|func(?: \([^)]*\))?|class|struct|enum|trait|interface|protocol|contract|library|module|object|record|type|typedef|impl|macro_rules!|define|modifier|sub|implementation) +(?:self\.)?([\w$]+)/;
/** At the top level, or with a function for its value. */
const BINDING =
  /^(?:export |pub )?(?:(?:const|let|var|val|static) +)?([\w$]+)(?:: [^=]+)? = |(?<![\w$])([\w$]+) ?[:=] ?(?:async )?(?:function\b|\([^()]*\)(?:: [^=]+)? ?=>)/;
/** Types and modifiers, a name, and parameters that are followed by a body or go on in the next line. */
const SIGNATURE = /^\s*((?:[\w:<>,.[\]@*&?]+ +)*)[*&]?(?:\w+::)*([\w$]+)(?:<[^()]*>)?\((.*)$/;
const OBJECTIVE_C = /^[-+] ?\([^)]*\) ?(\w+)/;
const STATEMENT =
  /^\s*(?:if|else|for|while|switch|catch|return|throw|new|await|yield|case|import|from|raise|assert|with|elif|not|and|or)\b/;
const COMMENT = /^\s*(?:\/\/|\/?\*|#(?!define)|--|"""|''')/;
const MAX_LINE_CHARS = 300;

export function nameDefinedBy(line: string): string | undefined {
  if (line.length > MAX_LINE_CHARS || COMMENT.test(line) || STATEMENT.test(line) || line.includes('require(')) {
    return undefined;
  }
  const code = line.replace(/(['"`]).*/, '$1').trimEnd();
  const match = KEYWORD.exec(code) ?? BINDING.exec(code) ?? OBJECTIVE_C.exec(code);
  if (match) return match[1] ?? match[2];
  const [, before, name, after = ''] = SIGNATURE.exec(code) ?? [];
  const hasBody = /\)[^()]*\{$/.test(after) && !/=>|\bfunction\b/.test(after);
  return hasBody || (before && !/[;'"`]$/.test(after)) ? name : undefined;
}
