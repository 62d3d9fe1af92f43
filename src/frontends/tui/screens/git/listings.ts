// What each tab lists.
import type { Commit, GitService, WorkingTree } from '../../../../core/git-service.ts';
import { emptyListing, type Listing } from './browser.ts';

function branchText({ branch, commit, ahead, behind, operation }: WorkingTree): string {
  const parts = [
    branch ?? (commit && `detached at ${commit.slice(0, 7)}`),
    ahead && `↑${ahead}`,
    behind && `↓${behind}`,
    branch && !commit && '(no commits yet)',
    operation && `(${operation} under way)`,
  ];
  return parts.filter(Boolean).join(' ');
}

export async function workingListing(service: GitService): Promise<Listing> {
  const tree = await service.changes();
  const remark = tree.problem ?? 'No changes: the working tree is clean.';
  return { ...tree, detail: branchText(tree), remark, counts: () => service.lineCounts() };
}

export async function commitListing(service: GitService, { id }: Commit): Promise<Listing> {
  const files = await service.commitFiles(id);
  const remark = 'This commit changes no file here.';
  return { ...files, stamp: id, detail: `commit ${id.slice(0, 7)}`, remark, counts: () => service.lineCounts(id) };
}

/** The latest turn that changed files, or the earlier one that the user has stepped to. */
export class TurnChoice {
  #ids: string[] = [];
  #chosen?: string;

  constructor(private readonly service: GitService) {}

  step(back: 1 | -1): void {
    const at = Math.min(this.#ids.length - 1, Math.max(0, this.#ids.indexOf(this.#chosen ?? '')) + back);
    this.#chosen = at > 0 ? this.#ids[at] : undefined;
  }

  async listing(shown?: Listing): Promise<Listing> {
    const turns = await this.service.turns();
    this.#ids = turns.map(({ id }) => id);
    const at = Math.max(0, this.#ids.indexOf(this.#chosen ?? ''));
    const turn = turns[at];
    if (!turn) return emptyListing('No turn of this session has changed a file. A turn shows here once it has ended.');
    const detail = `${turns.length - at}/${turns.length} ${turn.isUndone ? '(undone) ' : ''}${turn.title}`;
    const stamp = `${turn.id} ${detail}`;
    if (stamp === shown?.stamp) return shown;
    const { counts, ...files } = await this.service.turnFiles(turn.id);
    const remark = `This turn changed only what no checkpoint holds: ${turn.uncovered.join(', ')}`;
    return { ...files, stamp, detail, remark, counts: async () => counts };
  }
}
