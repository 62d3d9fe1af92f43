import type { Feature, TurnInfo } from '../../core/feature.ts';
import { oneLine } from '../../core/text.ts';
import type { CheckpointOptions, Checkpoints, Recorder } from './checkpoints.ts';
import { readLedger } from './ledger.ts';
import { type ConversationView, notesFor } from './model-notes.ts';

export interface UndoOptions extends CheckpointOptions {
  ledgerFile: string;
  conversation: ConversationView;
  /** False in a mode that refuses every change. */
  mayChange(): boolean;
}

export interface UndoFeature extends Feature {
  /** The store, which loads on first use. */
  checkpoints(): Promise<Checkpoints>;
  /** What the turn under way could not restore if it deleted `paths`. */
  uncovered: Checkpoints['uncovered'];
  hasBackgroundJobs(): boolean;
}

const MAX_TITLE_CHARS = 100;

const reportedByTheCall = (): void => {};

export const isUndoFeature = (feature: Feature): feature is UndoFeature => 'checkpoints' in feature;

export function undoFeature(options: UndoOptions): UndoFeature {
  const { conversation } = options;
  let store: Checkpoints | undefined;
  let { folders } = options;
  let turn: TurnInfo;
  let recording: Promise<Recorder> | undefined;

  async function checkpoints(): Promise<Checkpoints> {
    const { openCheckpoints } = await import('./store/index.ts');
    store ??= openCheckpoints({ ...options, folders });
    return store;
  }

  async function startRecording({ id, prompt }: TurnInfo): Promise<Recorder> {
    const label = { id, sessionId: conversation.sessionId, title: oneLine(prompt, MAX_TITLE_CHARS) };
    return (await checkpoints()).record(label);
  }

  function recorder(): Promise<Recorder> {
    recording ??= startRecording(turn);
    return recording;
  }

  return {
    checkpoints,
    async uncovered(paths) {
      // Only a turn's recorder can keep a file that a command's checkpoint leaves out.
      await recorder();
      return (await checkpoints()).uncovered(paths);
    },
    hasBackgroundJobs: options.hasBackgroundJobs,
    setAddedFolders(added) {
      folders = [...folders.slice(0, 1), ...added];
      store?.dispose();
      store = undefined;
    },
    beforeTurn(next) {
      turn = next;
      recording = undefined;
      for (const note of notesFor(readLedger(options.ledgerFile), conversation)) conversation.tell(note);
    },
    expectChange() {
      if (options.mayChange()) recorder().then((each) => each.prepare(), reportedByTheCall);
    },
    expectEnd: () => void recording?.then((each) => each.prepareEnd(), reportedByTheCall),
    beforeChange: async (effects, signal) => (await recorder()).beforeChange(effects, signal),
    afterTurn: async () => (await recording)?.finish(),
    dispose: () => store?.dispose(),
  };
}
