import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import type { GitError } from "../../core/errors.ts";
import {
  type ChangedCommit,
  type CodeCommit,
  CodeHistory,
  type CommitSelection,
} from "../../core/links/code-history.ts";
import { PatchReader, unquotePath } from "../../core/links/patch.ts";
import { gitFailure, gitText, spawnGit } from "../git/process.ts";

// Each of these overrules a setting that would change what git prints. Files over 8 MiB count as binary.
export const settings = ["-c", "core.bigFileThreshold=8m", "-c", "log.showRoot=true", "-c", "log.follow=false"];
const plainLog = ["--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--encoding=UTF-8"];
export const plainPatch = (wholeFiles: boolean): Array<string> => [
  "--patch",
  `--unified=${wholeFiles ? 10_000_000 : 0}`,
  "--inter-hunk-context=0",
  "--full-index",
  "--find-renames",
  "-l1000",
  "--diff-algorithm=myers",
  "--indent-heuristic",
  "--no-ext-diff",
  "--no-textconv",
  "--no-relative",
  "--src-prefix=a/",
  "--dst-prefix=b/",
  "--submodule=short",
  "--ignore-submodules=none",
  "-O/dev/null",
];

const ofMerges = "--diff-merges=dense-combined";

/** No line of a patch begins with NUL. */
const format = `--format=${["%H", "%P", "%T", "%an", "%ae", "%at", "%ct", "%s"].map((field) => `%x00${field}`).join("")}`;

const commitIn = (line: string): CodeCommit => {
  const [, id = "", parents, tree = "", author = "", email = "", authored, committed, subject = ""] = line.split("\0");
  const [authoredAt, committedAt] = [Number(authored) * 1000, Number(committed) * 1000];
  return { id, parents: parents ? parents.split(" ") : [], tree, author, email, authoredAt, committedAt, subject };
};

const walkOf = (selection: CommitSelection): { flags: Array<string>; revisions: ReadonlyArray<string> } => {
  if ("only" in selection) return { flags: ["--no-walk=unsorted"], revisions: selection.only };
  const { from, not = [], limit, since } = selection;
  return {
    flags: [
      ...(from === "everywhere" ? ["--branches", "--remotes"] : []),
      ...(limit === undefined ? [] : [`--max-count=${limit}`]),
      ...(since === undefined ? [] : [`--max-age=${Math.max(0, Math.floor(since / 1000))}`]),
    ],
    revisions: [...(from === "everywhere" ? ["HEAD"] : from), ...not.map((revision) => `^${revision}`)],
  };
};

/** Reads what git prints below each commit's own line. */
type FileReader = Pick<PatchReader, "read" | "take">;

const nameReader = (): FileReader => {
  const names: Array<string> = [];
  return {
    read: (line) => void (line && names.push(line)),
    take: () => names.splice(0).map((name) => ({ path: unquotePath(name), added: [], removed: [] })),
  };
};

/** Yields the commits that each piece of git's output completes. */
async function* commitsIn(output: AsyncIterable<string>, reader: FileReader): AsyncGenerator<Array<ChangedCommit>> {
  let open: CodeCommit | undefined;
  let partial = "";
  for await (const piece of output) {
    const lines = piece.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    const complete: Array<ChangedCommit> = [];
    for (const line of lines) {
      if (!line.startsWith("\0")) reader.read(line);
      else {
        if (open) complete.push({ ...open, files: reader.take() });
        open = commitIn(line);
      }
    }
    yield complete;
  }
  if (open) yield [{ ...open, files: reader.take() }];
}

const log = (
  cwd: string,
  selection: CommitSelection,
  shown: ReadonlyArray<string>,
  reader: () => FileReader = () => new PatchReader(),
): Stream.Stream<ChangedCommit, GitError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const { flags, revisions } = walkOf(selection);
      const named = revisions.filter((revision) => /^[^\n-][^\n]*$/.test(revision));
      if (named.length === 0) return Stream.empty;
      const args = [...settings, "log", ...plainLog, format, ...shown, ...flags, "--ignore-missing", "--stdin", "--"];
      const { child, finished } = yield* spawnGit(args, { cwd, as: "user", env: { GIT_FLUSH: "0" } });
      child.stdin.on("error", () => {}).end(`${named.join("\n")}\n`);
      const commits = Stream.fromAsyncIterable(commitsIn(child.stdout.setEncoding("utf8"), reader()), (cause) =>
        gitFailure(["log"], String(cause), cause),
      );
      return Stream.concat(Stream.flattenIterable(commits), Stream.fromEffectDrain(finished));
    }),
  );

const namesOnly = ["--name-only", "--no-renames", "--diff-merges=first-parent", "-O/dev/null"];

/** Each commit with the paths, and no lines, in which it differs from its first parent. */
export const changedPaths = (root: string, selection: CommitSelection): Stream.Stream<ChangedCommit, GitError> =>
  log(root, selection, namesOnly, nameReader);

/** Git shows the oldest commit of a shallow clone as a first commit, which adds every file. */
const unlessShallow = (cwd: string, commit: ChangedCommit): Effect.Effect<ChangedCommit, GitError> =>
  commit.parents.length > 0
    ? Effect.succeed(commit)
    : Effect.map(gitText(["cat-file", "commit", commit.id], { cwd, as: "user" }), (text) =>
        /^tree \w+\nparent /.test(text) ? { ...commit, files: [], shallow: true } : commit,
      );

const patches = (
  cwd: string,
  selection: CommitSelection,
  { wholeFiles = false, withText = false }: { readonly wholeFiles?: boolean; readonly withText?: boolean | undefined },
): Stream.Stream<ChangedCommit, GitError> =>
  log(cwd, selection, [...plainPatch(wholeFiles), ofMerges], () => new PatchReader(withText)).pipe(
    Stream.mapEffect((commit) => unlessShallow(cwd, commit)),
  );

/** By default for the current folder. */
export const layerCodeHistory = (folder?: string): Layer.Layer<CodeHistory> =>
  Layer.sync(CodeHistory, () => {
    const cwd = folder ?? process.cwd();
    return {
      commits: (selection) => log(cwd, selection, []),
      changes: (selection, withText) => patches(cwd, selection, { withText }),
      changesInContext: (selection) => patches(cwd, selection, { wholeFiles: true }),
    };
  });
