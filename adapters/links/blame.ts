import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { CheckoutState } from "../../core/code/checkout.ts";
import type { Failure, GitError } from "../../core/errors.ts";
import { unquotePath } from "../../core/links/patch.ts";
import type { BlamedLine } from "../../core/links/work-tree.ts";
import { onDisk } from "../files.ts";
import { gitFailure, type GitOutput, gitText, runGit } from "../git/process.ts";
import { withScratchFolder } from "../scratch.ts";
import { shortcuts } from "./shortcuts.ts";

/** Some lines of a file, by its path from the top of the work tree. */
export interface Span {
  readonly path: string;
  readonly from: number;
  readonly to: number;
}

type Repository = Pick<CheckoutState, "root" | "commonDirectory"> & { readonly head: string };

/** None for a file that git does not track. */
type Blame = ReadonlyArray<BlamedLine>;

/** Each line has a heading, then fields, then its text after a tab. */
const blamedIn = (porcelain: string): Blame =>
  Array.from(
    porcelain.matchAll(/(\w+) \d+ (\d+)[^\n]*\n((?:[^\t][^\n]*\n)*)\t([^\n]*)\n/gy),
    ([, commit = "", number, fields = "", text = ""]) => ({
      number: Number(number),
      text,
      commit: /^0+$/.test(commit) ? undefined : commit,
      path: unquotePath(/\nfilename ([^\n]*)/.exec(fields)?.[1] ?? ""),
    }),
  );

const runBlame = Effect.fnUntraced(function* (
  root: string,
  { path, from, to }: Span,
  grafts?: string,
): Effect.fn.Return<Blame, GitError> {
  // Trees that lie far apart share no deltas, and to fill git's cache with theirs would take half of the time.
  const command = grafts ? ["-c", "core.deltaBaseCacheLimit=4m", "blame", "-S", grafts] : ["blame"];
  const blame = [...command, "--line-porcelain", "--no-textconv", "-w", "-C", `-L${from},${to}`];
  const ask = (...more: ReadonlyArray<string>): Effect.Effect<GitOutput, GitError> =>
    runGit([...blame, ...more, "--", path], { cwd: root, as: "user", accept: [128], env: { LC_ALL: "C" } });
  let answer = yield* ask();
  // A global blame.ignoreRevsFile names a file that most repositories lack.
  if (answer.stderr.includes("object name list")) answer = yield* ask("--no-ignore-revs-file");
  if (answer.exitCode === 0) return blamedIn(answer.stdout.toString());
  return answer.stderr.includes("no such path") ? [] : yield* gitFailure(["blame"], answer.stderr);
});

/** Whether git gives some commit other parents than its own, so that what was noted of it may not hold. */
const isGrafted = ({ root, commonDirectory }: Repository): Effect.Effect<boolean, GitError> =>
  ["shallow", "info/grafts"].some((file) => existsSync(join(commonDirectory, file)))
    ? Effect.succeed(true)
    : Effect.map(gitText(["for-each-ref", "--count=1", "refs/replace"], { cwd: root, as: "user" }), Boolean);

/**
 * Shortcuts hold only for the paths that they were made for, so a line that came from another file is asked again.
 * Undefined where history is grafted.
 */
export const blameByShortcuts = Effect.fnUntraced(function* (
  repository: Repository,
  span: Span,
  index: string,
): Effect.fn.Return<Blame | undefined, GitError | Failure> {
  if (yield* isGrafted(repository)) return undefined;
  const { root, head } = repository;
  const paths = new Set([span.path]);
  for (;;) {
    const grafts = yield* shortcuts(index, root, head, [...paths]);
    const lines = yield* withScratchFolder((folder) => {
      const file = join(folder, "grafts");
      return Effect.andThen(
        onDisk(() => writeFileSync(file, grafts)),
        runBlame(root, span, file),
      );
    });
    if (lines.every(({ path }) => paths.has(path))) return lines;
    for (const { path } of lines) paths.add(path);
  }
});

/**
 * Git's own walk answers at once for a recent line, and shortcuts do for an old one, so the two race. The index thus
 * grows only while somebody waits for the walk, and a fault in it costs only time.
 */
export const blame = (repository: Repository, span: Span, index?: string): Effect.Effect<Blame, GitError> => {
  const walk = runBlame(repository.root, span);
  if (index === undefined) return walk;
  const jump = blameByShortcuts(repository, span, index).pipe(
    Effect.orElseSucceed(() => undefined),
    Effect.flatMap((lines) => (lines ? Effect.succeed(lines) : Effect.never)),
  );
  return Effect.raceFirst(walk, jump);
};
