import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Checkout } from "../../core/code/checkout.ts";
import type { ReflogEntry } from "../../core/reasoning/reflog.ts";
import { type TouchedFile, Workspace } from "../../core/reasoning/workspace.ts";
import { rootGit } from "../code/git.ts";
import { runGit } from "../git/process.ts";

/** A rewrite that is older than this, and that no command noticed, is still found by its content. */
const reflogEntries = 600;

const reflogQuestion = [
  ..."log --walk-reflogs --no-show-signature --no-notes --no-color --encoding=UTF-8 --date=unix".split(" "),
  `--max-count=${reflogEntries}`,
  "--format=%gD%x00%H%x00%P%x00%T%x00%ct%x00%gs",
  // What is left of `--all` is the HEAD of each worktree.
  ..."--exclude=refs/* --all --branches --".split(" "),
];

const reflogEntry = (line: string): ReflogEntry => {
  const [selector = "", commit = "", parents = "", tree = "", committed, action = ""] = line.split("\0");
  const [, ref = "", time] = /^(.*)@\{(\d+)\}$/.exec(selector) ?? [];
  return { ref, time: Number(time), commit, parents, tree, committedAt: Number(committed) * 1000, action };
};

/** A commit's id comes before its files, each of which is two fields: modes, ids and a status, then the path. */
const touchedIn = (fields: ReadonlyArray<string>): Array<TouchedFile> => {
  const files: Array<TouchedFile> = [];
  for (let at = 0, commit = ""; at < fields.length; at++) {
    const field = fields[at] ?? "";
    if (field.startsWith(":")) files.push({ commit, blob: field.split(" ").at(-2) ?? "", path: fields[++at] ?? "" });
    else commit = field;
  }
  return files;
};

const changedNames = ["diff", "--name-only", "--no-renames", "-O/dev/null", "-z"];

const linesOf = (text: string): Array<string> => text.split("\n").filter(Boolean);

export const layerWorkspace: Layer.Layer<Workspace, never, Checkout> = Layer.effect(
  Workspace,
  Effect.gen(function* () {
    const [git, checkout] = [yield* rootGit, yield* Checkout];
    return {
      reflog: Effect.map(git.text(reflogQuestion), (text) => linesOf(text).map(reflogEntry)),
      branches: Effect.map(
        git.text(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]),
        (text) => new Map(linesOf(text).map((line) => [line.split(" ")[0] ?? "", line.split(" ")[1] ?? ""])),
      ),
      touched: (commits) =>
        Effect.map(
          git.fields(["diff-tree", "--stdin", "-r", "-c", "--raw", "--root", "--no-renames", "--no-abbrev", "-z"], {
            stdin: `${commits.join("\n")}\n`,
          }),
          touchedIn,
        ),
      staged: git.fields([...changedNames, "--cached", "--ignore-submodules=none"]),
      unstaged: git.fields([...changedNames, "--ignore-submodules=dirty"]),
      stage: Effect.fnUntraced(function* (pathspecs, sweep) {
        const { root, prefix } = yield* checkout.state;
        const flags = sweep ? [`--${sweep}`] : [];
        yield* runGit(["add", ...flags, "--", ...pathspecs], { cwd: join(root, prefix), as: "user" });
      }),
      commit: (message, all) =>
        Effect.andThen(
          git.run(["commit", "--quiet", "--cleanup=whitespace", "--file=-", ...(all ? ["--all"] : [])], {
            stdin: message,
          }),
          checkout.refresh,
        ),
    };
  }),
);
