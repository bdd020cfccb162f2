// The use cases that tie an agent's turns to the user's code. Each runs inside an agent, and catches the index up first.
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import * as Struct from "effect/Struct";
import type { AgitError } from "../errors.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { lastEntry, type Line } from "../sessions/line.ts";
import { type ChangedCommit, type CodeCommit, CodeHistory, type CommitSelection } from "./code-history.ts";
import { day } from "./credit.ts";
import { type LinkedTurn, linkedTurns, type NamedTurn, nameTurn } from "./linked-turn.ts";
import { type Change, matchChange, originals, placesOf, turnKey } from "./match.ts";
import type { FileChange } from "./patch.ts";
import { isSamePlace, nameOf, placeOf } from "./place.ts";
import { type Indexing, type OpenIndex, type TurnId, withIndex } from "./work-index.ts";
import { type TreeChanges, WorkTree } from "./work-tree.ts";

export type Linking = Indexing | Secrets;
type Links<A, R = never> = Effect.Effect<A, AgitError, Linking | R>;

export interface LinkedCommit {
  readonly commit: CodeCommit;
  /** Best first, and empty when the evidence is too thin. */
  readonly turns: ReadonlyArray<LinkedTurn>;
}

const turnsBehind = (index: OpenIndex, change: Change): Links<Array<LinkedTurn>> =>
  Effect.flatMap(matchChange(index, change), linkedTurns);

const link = (index: OpenIndex, { files, ...commit }: ChangedCommit): Links<LinkedCommit> =>
  Effect.map(turnsBehind(index, { ...commit, files }), (turns) => ({ commit, turns }));

export const changesOf = (selection: CommitSelection): Stream.Stream<ChangedCommit, AgitError, CodeHistory> =>
  Stream.unwrap(CodeHistory.useSync((history) => history.changesInContext(selection)));

/** Each commit with its turns. The commits must have been read in context. */
export const linkCommits = <R>(commits: Stream.Stream<ChangedCommit, AgitError, R>): Links<Array<LinkedCommit>, R> =>
  withIndex((index) => Stream.runCollect(Stream.mapEffect(commits, (each) => link(index, each))));

/** Each selected commit with its turns, from one git process. */
export const turnsBehindCommits = (selection: CommitSelection): Links<Array<LinkedCommit>, CodeHistory> =>
  linkCommits(changesOf(selection));

/** A commit as an answer holds it: without its lines, and masked. */
export const shownCommit = (commit: ChangedCommit, mask: (text: string) => string): CodeCommit => ({
  ...Struct.omit(commit, ["files"]),
  subject: mask(commit.subject),
});

/** The turns behind a diff, as `changesInPatch` reads it. The more context it has, the fewer chance matches. */
export const turnsBehindDiff = (files: ReadonlyArray<FileChange>): Links<Array<LinkedTurn>> =>
  withIndex((index) => turnsBehind(index, { files }));

/** The work tree's change, less the untracked files that no turn can have written. */
export const uncommittedChange = Effect.fnUntraced(function* (
  index: OpenIndex,
  { tracked, untracked }: TreeChanges,
): Effect.fn.Return<Change, AgitError, WorkTree> {
  const tree = yield* WorkTree;
  const written = yield* index.writtenNames(untracked.map((path) => nameOf(placeOf(path))));
  const wanted = untracked.filter((path) => written.has(nameOf(placeOf(path))));
  return { files: [...tracked, ...(yield* Effect.forEach(wanted, tree.newFile))] };
});

const distinct = (turns: ReadonlyArray<TurnId>): Array<TurnId> => [
  ...new Map(turns.map(({ stream, turn }) => [turnKey({ stream, turn }), { stream, turn }])).values(),
];

/** The turns whose lines wait in the work tree, and all that began after the latest commit. `nameTurn` tells more. */
export const uncommittedTurns: Links<Array<TurnId>, CodeHistory | WorkTree> = Effect.gen(function* () {
  const newest = Stream.runHead((yield* CodeHistory).commits({ from: "everywhere", limit: 1 }));
  // Git works while the index is opened.
  const reading = yield* Effect.forkChild(Effect.all([newest, (yield* WorkTree).changes], { concurrency: 2 }), {
    startImmediately: true,
  });
  return yield* withIndex(
    Effect.fnUntraced(function* (index) {
      const [latest, changes] = yield* Fiber.join(reading);
      const since = Option.isSome(latest) ? latest.value.committedAt + 999 : -1;
      const waiting = yield* matchChange(index, yield* uncommittedChange(index, changes));
      return distinct([...waiting, ...(yield* index.turnsSince(since))]);
    }),
  );
});

const authoredWithin = 30 * day;

export interface TurnCommit {
  /** Its number in the line that was asked about. */
  readonly turn: number;
  readonly commit: CodeCommit;
  readonly evidence: string;
}

/**
 * The commits, on any branch, of a session's turns or of one of them, newest first. It looks at those that were
 * authored up to 30 days after the work.
 */
export const commitsOfTurns = (line: Line, only?: number): Links<Array<TurnCommit>, CodeHistory> =>
  withIndex(
    Effect.fnUntraced(function* (index) {
      const lastTurns = yield* Effect.forEach(line, (segment) => lastEntry([segment]));
      const activity = (yield* Effect.forEach(line, ({ stream }) => index.activityOf(stream))).flatMap((found, at) =>
        found.filter(({ turn }) => turn <= (lastTurns[at]?.entry.turns ?? 0) && turn === (only ?? turn)),
      );
      if (activity.length === 0) return [];
      const times = activity.map(({ time }) => time).toSorted((a, b) => a - b);
      const [since = 0, last = 0] = [times[0], times.at(-1)];
      const recent = (yield* CodeHistory).commits({ from: "everywhere", since: since - day });
      const ids = yield* Stream.runCollect(
        Stream.map(
          Stream.filter(recent, ({ authoredAt }) => authoredAt <= last + authoredWithin),
          ({ id }) => id,
        ),
      );
      const [names, wanted] = [new Set(activity.map(({ name }) => name)), new Set(activity.map(turnKey))];
      const mayBeTheirs = ({ files }: ChangedCommit): boolean =>
        names.has(0) || files.flatMap(placesOf).some((place) => names.has(nameOf(place)));
      const linked = yield* Stream.runCollect(
        Stream.mapEffect(Stream.filter(changesOf({ only: ids }), mayBeTheirs), (each) => link(index, each)),
      );
      return linked.flatMap(({ commit, turns }) =>
        turns.filter((each) => wanted.has(turnKey(each))).map(({ turn, evidence }) => ({ turn, commit, evidence })),
      );
    }),
  );

/** The turns that wrote to a file, committed or not, latest first. The path is from the top of the work tree. */
export const turnsThatTouched = (path: string, limit?: number): Links<Array<NamedTurn>> =>
  withIndex(
    Effect.fnUntraced(function* (index) {
      const place = placeOf(path);
      const writes = originals(yield* index.writesTo(nameOf(place))).filter(
        (write) => write.manner !== "script" && write.depth <= place.length && isSamePlace(write.place, place),
      );
      return (yield* Effect.forEach(distinct(writes.toReversed()).slice(0, limit), nameTurn)).flat();
    }),
  );
