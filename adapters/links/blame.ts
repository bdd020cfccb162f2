import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Struct from "effect/Struct";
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

/** Some lines of a file as it is in a revision, or else in the work tree. */
interface Lines {
  readonly path: string;
  readonly numbers: ReadonlyArray<number>;
  readonly revision?: string | undefined;
}

/** With the number that the line had in its commit. */
type Traced = ReadonlyArray<BlamedLine & { readonly numberThen: number }>;

const linesIn = ({ path, from, to }: Span): Lines => ({ path, numbers: Arr.range(from, to) });

/** Each line has a heading, then fields, then its text after a tab. */
const blamedIn = (porcelain: string): Traced =>
  Array.from(
    porcelain.matchAll(/(\w+) (\d+) (\d+)[^\n]*\n((?:[^\t][^\n]*\n)*)\t([^\n]*)\n/gy),
    ([, commit = "", numberThen, number, fields = "", text = ""]) => ({
      number: Number(number),
      numberThen: Number(numberThen),
      text,
      commit: /^0+$/.test(commit) ? undefined : commit,
      path: unquotePath(/\nfilename ([^\n]*)/.exec(fields)?.[1] ?? ""),
    }),
  );

const untraced = (lines: Traced): Blame => lines.map((line) => Struct.omit(line, ["numberThen"]));

const acrossFiles = ["-C"];
const withinFile = ["-M", "--no-follow"];

const runBlame = Effect.fnUntraced(function* (
  root: string,
  { path, numbers, revision }: Lines,
  reach: ReadonlyArray<string>,
  grafts?: string,
): Effect.fn.Return<Traced, GitError> {
  // Trees that lie far apart share no deltas, and to fill git's cache with theirs would take half of the time.
  const command = grafts ? ["-c", "core.deltaBaseCacheLimit=4m", "blame", "-S", grafts] : ["blame"];
  const ranges = numbers.map((number) => `-L${number},${number}`);
  const blame = [...command, "--line-porcelain", "--no-textconv", "-w", ...reach, ...ranges];
  const file = [...Arr.fromNullishOr(revision), "--", path];
  const ask = (...more: ReadonlyArray<string>): Effect.Effect<GitOutput, GitError> =>
    runGit([...blame, ...more, ...file], { cwd: root, as: "user", accept: [128], env: { LC_ALL: "C" } });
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

/** Lines by the commit and file that they were traced to. */
const originsOf = (lines: Traced): Array<Lines> =>
  Object.values(Arr.groupBy(lines, ({ commit, path }) => `${commit} ${path}`)).map((group) => ({
    revision: group[0].commit,
    path: group[0].path,
    numbers: group.map(({ numberThen }) => numberThen),
  }));

/**
 * Shortcuts hold only for the paths that they were made for, and git names only the first file that a line was in. So
 * a line that came from another file is followed from file to file, and then asked again with the shortcuts of all.
 * Undefined where history is grafted.
 */
export const blameByShortcuts = Effect.fnUntraced(function* (
  repository: Repository,
  span: Span,
  index: string,
): Effect.fn.Return<Blame | undefined, GitError | Failure> {
  if (yield* isGrafted(repository)) return undefined;
  const { root, head } = repository;
  const jumping = <A>(
    { revision = head }: Lines,
    paths: ReadonlyArray<string>,
    work: (grafts: string) => Effect.Effect<A, GitError>,
  ): Effect.Effect<A, GitError | Failure> =>
    withScratchFolder((folder) => {
      const file = join(folder, "grafts");
      return shortcuts(index, root, revision, paths).pipe(
        Effect.flatMap((grafts) => onDisk(() => writeFileSync(file, grafts))),
        Effect.andThen(work(file)),
      );
    });

  const paths = new Set<string>();
  const follow = Effect.fnUntraced(function* (lines: Lines): Effect.fn.Return<Traced, GitError | Failure> {
    paths.add(lines.path);
    const [far = [], near = []] = yield* jumping(lines, [lines.path], (grafts) =>
      Effect.forEach([acrossFiles, withinFile], (reach) => runBlame(root, lines, reach, grafts), { concurrency: 2 }),
    );
    for (const arrival of originsOf(near.filter(({ commit }, at) => commit !== far[at]?.commit))) {
      const oneCommit = arrival.revision === undefined ? `^${head}` : `${arrival.revision}^!`;
      const before = yield* runBlame(root, { ...arrival, revision: oneCommit }, acrossFiles);
      yield* Effect.forEach(originsOf(before.filter(({ commit }) => commit !== arrival.revision)), follow);
    }
    return far;
  });

  const asked = linesIn(span);
  const first = yield* follow(asked);
  const lines =
    paths.size === 1
      ? first
      : yield* jumping(asked, [...paths], (grafts) => runBlame(root, asked, acrossFiles, grafts));
  return lines.every(({ path }) => paths.has(path)) ? untraced(lines) : undefined;
});

/**
 * Git's own walk answers at once for a recent line, and shortcuts do for an old one, so the two race. The index thus
 * grows only while somebody waits for the walk, and a fault in it costs only time.
 */
export const blame = (repository: Repository, span: Span, index?: string): Effect.Effect<Blame, GitError> => {
  const walk = Effect.map(runBlame(repository.root, linesIn(span), acrossFiles), untraced);
  if (index === undefined) return walk;
  const jump = blameByShortcuts(repository, span, index).pipe(
    Effect.orElseSucceed(() => undefined),
    Effect.flatMap((lines) => (lines ? Effect.succeed(lines) : Effect.never)),
  );
  return Effect.raceFirst(walk, jump);
};
