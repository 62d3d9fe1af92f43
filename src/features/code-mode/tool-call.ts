import { ExpectedError } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { keepEnds } from '../../core/text.ts';
import type { CallContext, NestedCall } from '../../core/tool.ts';

const MAX_ERROR_CHARS = 3000;

/** The value of a call for a script. A failure is thrown, unless its tool has a value for it, such as an exit code. */
export async function callTool(context: CallContext, call: NestedCall): Promise<Json> {
  const { report, text, data } = await context.nest(call);
  if (data !== undefined) return data;
  if (report.outcome === 'ok') return text;
  throw new ExpectedError(keepEnds(text, MAX_ERROR_CHARS));
}
