// The files that a repository's merges left in conflict, made again with no work tree.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ConflictedText, remergeMarkerSize } from "../../core/conflicts/document.ts";

export interface Merge {
  readonly id: string;
  readonly parents: readonly [string, string];
}

interface Conflicted {
  readonly merge: string;
  readonly file: ConflictedText;
  /** The file in the authors' merge commit. */
  readonly committed: string;
}

const git = (cwd: string, args: ReadonlyArray<string>, input?: string): Buffer =>
  spawnSync("git", args, { cwd, input, maxBuffer: Infinity }).stdout;

/** Each is empty if there is no such object. */
const contentsOf = (cwd: string, names: ReadonlyArray<string>): Array<string> => {
  let rest = git(cwd, ["cat-file", "--batch=%(objectsize)"], names.map((name) => `${name}\n`).join(""));
  return names.map(() => {
    const start = rest.indexOf("\n") + 1;
    const size = Number(rest.toString("utf8", 0, start));
    const content = rest.toString("utf8", start, start + (size || 0));
    rest = rest.subarray(Number.isNaN(size) ? start : start + size + 1);
    return content;
  });
};

/** `stages` has git's `mode id stage<TAB>path` for each version in conflict. */
function* filesIn(cwd: string, merge: string, tree: string, stages: ReadonlyArray<string>): Generator<Conflicted> {
  for (const path of new Set(stages.map((entry) => entry.slice(entry.indexOf("\t") + 1)))) {
    const ids = [1, 2, 3].map((stage) => stages.find((entry) => entry.endsWith(` ${stage}\t${path}`))?.split(" ")[1]);
    if (!ids[1] || !ids[2]) continue;
    const names = [...ids.map((id = "none") => id), `${tree}:${path}`, `${merge}:${path}`];
    const [base = "", ours = "", theirs = "", text = "", committed = ""] = contentsOf(cwd, names);
    const copies = Object.entries({ ours, base, theirs }).map(([name, content]) => {
      writeFileSync(join(cwd, ".git", name), content);
      return join(".git", name);
    });
    const remerged = git(cwd, ["merge-file", "--stdout", "--diff3", `--marker-size=${remergeMarkerSize}`, ...copies]);
    const versions = { base, ours, theirs, remerged: remerged.toString() };
    yield { merge, committed, file: { path, text, isUtf8: true, markerSize: undefined, versions } };
  }
}

const batchSize = 300;

export function* conflictedFiles(cwd: string, merges: ReadonlyArray<Merge>): Generator<Conflicted> {
  for (let next = 0; next < merges.length;) {
    const batch = merges.slice(next, next + batchSize);
    const pairs = batch.map(({ parents }) => `${parents.join(" ")}\n`).join("");
    const results = git(cwd, ["merge-tree", "--stdin", "--no-messages"], pairs).toString().split("\0\0").slice(0, -1);
    for (const [index, result] of results.entries()) {
      const [, tree = "", ...stages] = result.split("\0");
      yield* filesIn(cwd, batch[index]?.id ?? "", tree, stages);
    }
    // Git stops at a merge that it cannot make, as in a copy that lacks files. That one is left out.
    next += Math.min(results.length + 1, batch.length);
  }
}
