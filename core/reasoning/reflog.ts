import * as Arr from "effect/Array";
import type { CodeCommit } from "../links/code-history.ts";

export interface ReflogEntry {
  /** A branch, or the HEAD of a worktree. */
  readonly ref: string;
  /** In seconds. */
  readonly time: number;
  /** Where the ref went. */
  readonly commit: string;
  /** Joined by spaces. */
  readonly parents: string;
  readonly tree: string;
  readonly committedAt: number;
  /** Git's own words, such as `commit (amend): Fix the cart`. */
  readonly action: string;
}

export interface Rename {
  readonly from: string;
  readonly to: string;
  /** Tells it from every other rename, also of the same names. */
  readonly mark: string;
  readonly entry: ReflogEntry;
}

/** How a commit came to be: typed anew, replayed without a conflict, or replayed with one. */
export type Making = "fresh" | "picked" | "resolved";

/** The word in brackets, or else the command: `fixup` for `rebase (fixup): Subject`. */
const stepOf = ({ action }: ReflogEntry): string => {
  const command = action.split(": ", 1)[0] ?? "";
  return command === "cherry-pick" ? "pick" : (/\(([a-z-]+)\)$/.exec(command)?.[1] ?? command);
};

const makings = new Map<string, Making>([
  ["commit", "fresh"],
  ["initial", "fresh"],
  ["pick", "picked"],
  ["continue", "resolved"],
  ["cherry-pick", "resolved"],
]);

const replacing = new Set(["amend", "reword", "fixup", "squash", "continue"]);

/** What git remembers of how the refs moved. */
export class Reflog {
  readonly #byRef: ReadonlyMap<string, ReadonlyArray<ReflogEntry>>;
  readonly #byTree: Readonly<Record<string, ReadonlyArray<ReflogEntry>>>;
  readonly #replaced = new Map<string, string>();
  readonly #making = new Map<string, Making>();
  /** The higher, the longer ago HEAD first came to the commit. */
  readonly #age = new Map<string, number>();

  constructor(entries: ReadonlyArray<ReflogEntry>) {
    this.#byRef = new Map(Object.entries(Arr.groupBy(entries, ({ ref }) => ref.replace(/^refs\/heads\//, ""))));
    this.#byTree = Arr.groupBy(entries, ({ tree }) => tree);
    this.#byRef.get("HEAD")?.forEach(({ commit }, age) => this.#age.set(commit, age));
    for (const log of this.#byRef.values()) {
      log.forEach((entry, at) => {
        const [step, before] = [stepOf(entry), log[at + 1]];
        const making = makings.get(step);
        if (making) this.#making.set(entry.commit, making);
        // Entries expire one by one, so the entry before counts only if it stood in the same place.
        if (replacing.has(step) && before?.parents === entry.parents && before.commit !== entry.commit) {
          this.#replaced.set(entry.commit, before.commit);
        }
      });
    }
  }

  /** The commit that an amend, a reword, a fixup or a squash turned into this one. */
  replacedBy(commit: string): string | undefined {
    return this.#replaced.get(commit);
  }

  making(commit: string): Making | undefined {
    return this.#making.get(commit);
  }

  /** Whether one commit may have been made after another. Git's times are whole seconds, so the reflog breaks ties. */
  mayFollow(later: CodeCommit, earlier: Pick<ReflogEntry, "commit" | "committedAt">): boolean {
    const [young, old] = [this.#age.get(later.id), this.#age.get(earlier.commit)];
    if (later.committedAt !== earlier.committedAt) return later.committedAt > earlier.committedAt;
    return young === undefined || old === undefined || young < old;
  }

  /** Earlier commits with exactly this one's files, such as the tip that a squash or a soft reset began from. */
  twinsOf(commit: CodeCommit): Array<string> {
    const twins = (this.#byTree[commit.tree] ?? []).filter((twin) => this.mayFollow(commit, twin));
    return [...new Set(twins.map((twin) => twin.commit))].filter((twin) => twin !== commit.id);
  }

  /** The earliest tip of a branch that is still remembered. */
  earliestTip(branch: string): string | undefined {
    return this.#byRef.get(branch)?.at(-1)?.commit;
  }

  /** The entry that made a branch, if that is still remembered. Git deletes a reflog with its branch. */
  creation(branch: string): ReflogEntry | undefined {
    const oldest = this.#byRef.get(branch)?.at(-1);
    return /^branch: Created from |: storing head$/.test(oldest?.action ?? "") ? oldest : undefined;
  }

  hasStoodAt(branch: string, commit: string): boolean {
    return this.#byRef.get(branch)?.some((entry) => entry.commit === commit) ?? false;
  }

  /** Whether, by an entry's time, HEAD had moved a branch of this name to the entry's commit and left it there. */
  wasLeftAt(branch: string, { commit, time }: ReflogEntry): boolean {
    return [...this.#byRef.values()].some((log) =>
      log.some((leaving, at) => {
        const last = log[at + 1];
        const left = leaving.time <= time && leaving.action.startsWith(`checkout: moving from ${branch} to `);
        return left && last?.commit === commit && stepOf(last) !== "checkout";
      }),
    );
  }

  /** For each branch, the renames that led to its name, oldest first. A reflog moves with its branch. */
  get renames(): Array<Array<Rename>> {
    const branches = [...this.#byRef].filter(([ref]) => !/(?:^|\/)HEAD$/.test(ref));
    return branches.map(([, log]) => {
      const chain: Array<Rename> = [];
      for (const entry of log.toReversed()) {
        const { action, time, commit } = entry;
        const [, from, to] = /^Branch: renamed refs\/heads\/(\S+) to refs\/heads\/(\S+)$/.exec(action) ?? [];
        if (from === undefined || to === undefined) continue;
        const stem = `${from} ${to} ${time} ${commit} `;
        chain.push({ from, to, entry, mark: stem + chain.filter(({ mark }) => mark.startsWith(stem)).length });
      }
      return chain;
    });
  }
}
