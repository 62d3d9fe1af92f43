// Quirks that no address gives away are learned from a server's refusal.
import { ProviderError } from '../core/errors.ts';
import type { Provider } from '../core/model.ts';

export interface Lesson<Quirks> {
  refusal: RegExp;
  quirks: Partial<Quirks>;
}

/** Adds the lesson that a refusal teaches to `quirks`, which `stream` reads, and sends the request again at once. */
export function learning<Quirks extends object>(
  stream: Provider['stream'],
  quirks: Quirks,
  lessons: Lesson<Quirks>[],
): Provider['stream'] {
  return async function* (request, signal) {
    // For each request, since another may have been sent before the lesson was learned.
    const untried = new Set(lessons);
    for (;;) {
      let hasBegun = false;
      const before = { ...quirks };
      try {
        for await (const event of stream(request, signal)) {
          hasBegun = true;
          yield event;
        }
        return;
      } catch (error) {
        if (hasBegun || !(error instanceof ProviderError) || error.failure === 'transient') throw error;
        const isNews = (lesson: Lesson<Quirks>): boolean =>
          Object.entries(lesson.quirks).some(([name, value]) => before[name as keyof Quirks] !== value);
        const lesson = [...untried].find((each) => each.refusal.test(error.message) && isNews(each));
        if (!lesson) throw error;
        Object.assign(quirks, lesson.quirks);
        untried.delete(lesson);
      }
    }
  };
}
