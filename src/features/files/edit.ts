import type { PreparedCall } from '../../core/tool.ts';
import { isBlank, lineCounter } from './byte-string.ts';
import { prepareChange } from './change.ts';
import { planEdit } from './edit-engine.ts';
import { missingFile } from './missing-file.ts';
import type { Workspace } from './seen.ts';
import { replaceWhole } from './write.ts';

interface EditInput {
  path: string;
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

export function prepareEdit(workspace: Workspace, input: EditInput): PreparedCall {
  const { old_text: oldText, new_text: newText, replace_all: all = false } = input;
  return prepareChange(workspace, { path: input.path, oldText, newText }, (target, content) => {
    // Models learn from other agents that an empty old_text creates a file.
    if (!oldText && isBlank(content?.bytes ?? '')) return replaceWhole(target.shown, content, newText);
    if (!content) throw missingFile(workspace.root, target);
    const { splices, isExact } = planEdit(content, { oldText, newText, all });
    const place =
      splices.length > 1
        ? `in ${splices.length} places`
        : `at line ${lineCounter(content.bytes)(splices[0]?.start ?? 0)}`;
    const caveat = isExact ? '' : ', where white space or punctuation differed from old_text';
    return { splices, report: `Edited ${target.shown} ${place}${caveat}.`, isWhole: false };
  });
}
