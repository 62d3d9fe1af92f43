import { MarkdownPage } from '../../markdown/page.ts';
import { runningCallRows } from '../../view/calls.ts';
import type { DiffColouring } from '../../view/diff-rows.ts';
import type { Unlogged } from '../../view/transcript.ts';
import { block, thoughtRows } from './item-view.ts';

const OUTPUT_LINES = 20;

/** The reply that is arriving and the calls that are running, after all that the log has. */
export class LiveView {
  #pages?: { reply: Unlogged['reply']; thinking: MarkdownPage; text: MarkdownPage };

  constructor(private readonly colouring: DiffColouring) {}

  /** They end in an empty row. */
  rows({ reply, calls }: Unlogged, width: number): string[] {
    if (this.#pages?.reply !== reply)
      this.#pages = { reply, thinking: new MarkdownPage(), text: new MarkdownPage(this.colouring) };
    return [
      ...block(thoughtRows(this.#pages.thinking.rows(reply.thinking, width - 2, false))),
      ...block(this.#pages.text.rows(reply.text, width, false)),
      ...block(calls.flatMap((call) => runningCallRows(call, '▸', width, OUTPUT_LINES))),
      '',
    ];
  }
}
