import * as z from 'zod/mini';
import type { Feature } from '../../core/feature.ts';
import type { Ask } from '../../core/question.ts';
import { oneLine } from '../../core/text.ts';
import { defineTool, type ToolOutput } from '../../core/tool.ts';

const MAX_OPTIONS = 8;
const MAX_QUESTION_CHARS = 2000;
const MAX_OPTION_CHARS = 500;
const OWN_WORDS = 'own';

const text = (maxChars: number): z.ZodMiniString<string> => z.string().check(z.minLength(1), z.maxLength(maxChars));
const option = z.union([
  text(MAX_OPTION_CHARS),
  z.object({ label: text(MAX_OPTION_CHARS), description: z.optional(z.string()) }),
]);
type Option = Exclude<z.infer<typeof option>, string>;

async function put(question: string, options: Option[], ask: Ask | undefined): Promise<ToolOutput> {
  if (!ask) {
    return {
      text: 'Nobody is there to answer. Take the most sensible option, and say in your answer which you took.',
      data: null,
      summary: 'nobody to ask',
    };
  }
  const label = options.length > 0 ? 'Something else' : 'Type an answer';
  const own = { id: OWN_WORDS, label, input: { prompt: 'Your answer' } };
  const choices = options.map(({ label, description }, at) => ({ id: String(at), label, detail: description }));
  for (;;) {
    const answer = await ask({ title: question, choices: [...choices, own], stopsTurn: true });
    if (!answer) return { text: 'The user did not answer.', summary: 'not answered', isError: true };
    const words = answer.choice === OWN_WORDS ? answer.text?.trim() : options[Number(answer.choice)]?.label;
    if (!words) continue;
    return {
      text: `The user ${answer.choice === OWN_WORDS ? 'answered' : 'chose'}: ${words}`,
      data: words,
      display: { kind: 'text', text: `❯ ${oneLine(words, MAX_OPTION_CHARS)}` },
      // The reviewer takes these for the user's own, and the model wrote the options.
      usersWords: answer.choice === OWN_WORDS ? words : undefined,
    };
  }
}

/** `ask` is missing when there is nobody to ask. */
export function askFeature(ask: Ask | undefined): Feature {
  const tool = defineTool({
    name: 'ask_user',
    description: 'Ask the user one question that only they can settle. They pick an option or type their own answer.',
    schema: z.object({
      question: text(MAX_QUESTION_CHARS),
      options: z.optional(z.array(option).check(z.maxLength(MAX_OPTIONS))),
    }),
    aliases: ['ask', 'question', 'ask_question', 'ask_user_question', 'ask_followup_question', 'request_user_input'],
    argumentAliases: { question: ['prompt', 'text', 'message'], options: ['choices', 'answers', 'suggestions'] },
    onDemand: true,
    async prepare({ question, options = [] }) {
      const labelled = options.map((given) => (typeof given === 'string' ? { label: given } : given));
      return { subject: question, effects: [], run: () => put(question, labelled, ask) };
    },
  });
  return { tools: [tool] };
}
