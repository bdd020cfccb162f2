import { existsSync, readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import type { CheckoutState, Operation } from "../../core/code/checkout.ts";
import { type GitError, Precondition } from "../../core/errors.ts";
import { gitFailure, gitText, runGit } from "../git/process.ts";

/** The first that exists wins, since a rebase picks and merges as it goes. */
const marks: ReadonlyArray<readonly [path: string, operation: Operation]> = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
];

/** One line each, but none for the last two when HEAD is unborn. */
const questions = (): ReadonlyArray<string> => [
  "rev-parse",
  "--path-format=absolute",
  "--show-toplevel",
  "--show-prefix",
  "--git-dir",
  "--git-common-dir",
  ...marks.flatMap(([path]) => ["--git-path", path]),
  "--revs-only",
  "HEAD",
  "--symbolic-full-name",
  "HEAD",
];

const branchOf = (ref: string): string | undefined => /^refs\/heads\/(.+)/.exec(ref)?.[1];

const rebasedBranch = (folder: string): string | undefined =>
  existsSync(`${folder}/head-name`) ? branchOf(readFileSync(`${folder}/head-name`, "utf8")) : undefined;

/** In a reftable repository, a pick or a revert leaves its mark among the refs and not as a file. */
const operationInReftable = (cwd: string): Effect.Effect<Operation | undefined, GitError> =>
  Effect.map(
    gitText(["for-each-ref", "--include-root-refs", "CHERRY_PICK_HEAD", "REVERT_HEAD"], { cwd, as: "user" }),
    (refs) => marks.find(([name]) => refs.includes(name))?.[1],
  );

export const readState = Effect.fnUntraced(function* (
  cwd: string,
): Effect.fn.Return<CheckoutState, Precondition | GitError> {
  const options = { cwd, as: "user", env: { LC_ALL: "C" } } as const;
  const { stdout, stderr, exitCode } = yield* runGit(questions(), { ...options, accept: [128] });
  if (exitCode !== 0) {
    return yield* /not a git repository|must be run in a work tree/.test(stderr)
      ? new Precondition({
          message: `${cwd} is not in the work tree of a git repository.`,
          fix: "Go to your project, or run `git init`.",
        })
      : gitFailure(["rev-parse"], stderr);
  }
  const [root = "", prefix = "", gitDirectory = "", commonDirectory = "", ...rest] = stdout.toString().split("\n");
  const [head, ref] = rest.slice(marks.length, -1);
  const mark = rest.slice(0, marks.length).findIndex((path) => existsSync(path));
  const isReftable = existsSync(`${commonDirectory}/reftable`);
  const operation = marks[mark]?.[1] ?? (isReftable ? yield* operationInReftable(cwd) : undefined);
  return {
    root,
    prefix,
    gitDirectory,
    commonDirectory,
    head,
    branch: branchOf(ref ?? (yield* gitText(["symbolic-ref", "--quiet", "HEAD"], { ...options, accept: [1] }))),
    operation,
    rebasing: operation === "rebase" ? rebasedBranch(rest[mark] ?? "") : undefined,
  };
});
