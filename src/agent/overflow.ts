import { sizeOfAll, sizeOfSetup } from '../context/size.ts';
import type { ProviderError } from '../core/errors.ts';
import type { ModelRequest } from '../core/model.ts';
import type { ActiveModel } from './active-model.ts';

const MIN_WINDOW = 1024;
/** A guess is kept when the server has taken a prompt of this share of the one that it refused. */
const CLOSE_SHARE = 0.7;

/** Corrects what is believed of the window, or of the tokenizer. */
export function learnFromOverflow(model: ActiveModel, { sizes = {} }: ProviderError, request: ModelRequest): void {
  const { meter } = model;
  const setup = sizeOfSetup(request);
  const estimate = setup + sizeOfAll(request.messages);
  if (sizes.prompt) meter.observe(estimate, sizes.prompt, setup);
  const refused = meter.tokensOf(estimate);
  if (!sizes.window) {
    const taken = Math.min(model.largestPrompt, refused);
    const guess = Math.max(MIN_WINDOW, refused / 2, Math.sqrt(taken * refused));
    model.learnWindow(Math.floor(Math.min(guess, model.window.size)), taken >= refused * CLOSE_SHARE);
  } else if (sizes.window < model.window.size || ['assumed', 'catalogue'].includes(model.window.source)) {
    model.learnWindow(sizes.window, true);
  } else if (!sizes.prompt) meter.observe(estimate, Math.max(refused, sizes.window), setup);
}
