import type { Choice } from '../../../core/question.ts';
import type { Client } from '../client.ts';
import { editText } from '../terminal/edit-text.ts';

/** Answers the engine's question `id` with what the user saves in their editor, or with no text if that fails. */
export async function answerInEditor(client: Client, id: number, { id: choice, input }: Choice): Promise<void> {
  let text: string | undefined;
  try {
    text = await editText(client, input?.fileName ?? 'text', input?.initial ?? '');
    if (text === undefined) client.notify('info', 'The editor failed, so the text is as it was.');
  } finally {
    client.session.send({ type: 'answer', id, answer: { choice, text } });
  }
}
