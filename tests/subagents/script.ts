import { setUp } from '../support/cli.ts';

export const task = (prompt, more = {}) => ['task', { prompt, ...more }];
export const textOf = ({ content }) => (typeof content === 'string' ? content : JSON.stringify(content));
export const resultsIn = (request) => request.body.messages.filter(({ role }) => role === 'tool').map(textOf);

/** Steps for a server that several conversations use at once. Each is known by the end of its first message. */
export function byPrompt(scripts) {
  const seen = Object.fromEntries(Object.keys(scripts).map((prompt) => [prompt, []]));
  const route = (request, response) => {
    const first = textOf(request.body.messages.find(({ role }) => role === 'user'));
    const prompt = Object.keys(scripts).find((each) => first.includes(each));
    if (!prompt) return { text: 'A title' };
    const step = scripts[prompt][seen[prompt].push(request) - 1] ?? { text: 'A title' };
    return typeof step === 'function' ? step(request, response) : step;
  };
  return { seen, steps: Array(200).fill(route) };
}

export async function scripted(scripts, options = {}) {
  const { seen, steps } = byPrompt(scripts);
  return { seen, ...(await setUp({ ...options, steps })) };
}

/** Gives steps that are answered only once `count` of them have been asked for. */
export function meeting(count) {
  const waiting = [];
  return (step) => () =>
    new Promise((resolve) => {
      if (waiting.push(() => resolve(step)) === count) for (const go of waiting) go();
    });
}
