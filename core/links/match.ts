import * as Arr from "effect/Array";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Failure } from "../errors.ts";
import type { CodeCommit } from "./code-history.ts";
import { type Changed, type Credit, creditLines, day, sortOut, weigh } from "./credit.ts";
import { type Fingerprint, isDistinctive } from "./fingerprint.ts";
import type { FileChange } from "./patch.ts";
import { isSamePlace, nameOf, type Place, placeOf } from "./place.ts";
import type { KnownWrite, OpenIndex, TurnId } from "./work-index.ts";
import { commitKeys } from "./work.ts";

/** A commit, or a diff that is none yet. */
export type Change = { readonly files: ReadonlyArray<FileChange> } & Partial<CodeCommit>;

/** What ties one turn to a change. */
export interface Match extends TurnId {
  readonly credits: ReadonlyArray<Credit>;
  readonly weight: number;
  /** The turn ran the git command that printed this commit's hash, or that gave its subject at its very time. */
  readonly committed: "hash" | "subject" | undefined;
}

/** Git's times are whole seconds, and a client's clock may be in a container of its own. */
const clockSlack = 60_000;
const commitSlack = 2000;
/** What a session's writes must add up to when none of them convinces alone. */
const enoughOfASession = 6;
/** In the order of sessions, making the commit counts as much as this many lines. */
const worthOfCommitting = 3;

/** A copy of a session's history repeats its writes; the earliest, or first recorded, is the original. Oldest first. */
export const originals = <A extends Pick<KnownWrite, "identity" | "time">>(writes: ReadonlyArray<A>): Array<A> => {
  const seen = new Set<number>();
  return writes.toSorted((a, b) => a.time - b.time).filter(({ identity }) => !seen.has(identity) && seen.add(identity));
};

const probes = 12;

/**
 * The whole of a new file that was written under another name and moved before it was committed. Content alone cannot
 * tell that from a person's copy of an old file, so it must also be nearly all of both files, and of the same day.
 */
const writtenElsewhere = Effect.fnUntraced(function* (
  index: OpenIndex,
  file: Changed,
  { authoredAt, until }: { readonly authoredAt: number; readonly until: number },
): Effect.fn.Return<Array<KnownWrite>, Failure> {
  const added = [...file.fresh].filter(isDistinctive).slice(0, probes);
  if (file.kept.size > 0 || file.removed.size > 0 || added.length < 3) return [];
  return (yield* index.writesWith({ added, removed: [], until })).filter((write) => {
    const shared = write.added.filter((line) => file.added.has(line)).length;
    return write.time >= authoredAt - day && shared >= 0.9 * Math.max(write.added.length, file.added.size);
  });
});

export const placesOf = ({ path, renamedFrom }: FileChange): Array<Place> =>
  (renamedFrom === undefined ? [path] : [path, renamedFrom]).map(placeOf);

const creditsIn = Effect.fnUntraced(function* (
  index: OpenIndex,
  { files, authoredAt: authored, committedAt }: Change,
): Effect.fn.Return<Array<Credit>, Failure> {
  const now = yield* Clock.currentTimeMillis;
  // An amend or a rebase renews the commit's date and keeps the author's, though either may be set by hand.
  const authoredAt = (authored ?? now) + clockSlack;
  const until = Math.max(authoredAt, (committedAt ?? now) + clockSlack);
  const written = yield* index.writtenNames(files.flatMap(placesOf).map(nameOf));
  const credits: Array<Array<Credit>> = [];
  const homeless: Array<Changed> = [];
  const credit = Effect.fnUntraced(function* (file: Changed, writes: ReadonlyArray<KnownWrite>) {
    const lines: Array<Fingerprint> = [...file.fresh, ...file.gone];
    const counts = yield* index.spread(lines);
    const weights = new Map(lines.map((line, at) => [line, weigh(line, counts[at] ?? 1)]));
    credits.push(creditLines(file, originals(writes), (line) => weights.get(line) ?? 0, authoredAt));
  });
  for (const change of files) {
    const file = sortOut(change);
    let writes: Array<KnownWrite> = [];
    for (const place of placesOf(change).filter((each) => written.has(nameOf(each)))) {
      const found = yield* index.writesWith({
        name: nameOf(place),
        added: [...file.added],
        removed: [...file.gone],
        until,
      });
      writes = writes.concat(found.filter((write) => isSamePlace(write.place, place)));
    }
    if (writes.length > 0) yield* credit(file, writes);
    else homeless.push(file);
  }
  const spent = new Set(credits.flat().map(({ write }) => write.identity));
  for (const file of homeless) {
    const writes = (yield* writtenElsewhere(index, file, { authoredAt, until })).filter(
      ({ identity }) => !spent.has(identity),
    );
    if (writes.length > 0) yield* credit(file, writes);
  }
  return credits.flat();
});

const committers = Effect.fnUntraced(function* (
  index: OpenIndex,
  { id, subject = "", authoredAt = 0, committedAt = 0 }: Change,
): Effect.fn.Return<Array<TurnId & Pick<Match, "committed">>, Failure> {
  if (id === undefined) return [];
  const printed = commitKeys.printed(id, subject);
  const found = (yield* index.commitments([printed, commitKeys.subject(subject)])).filter(
    ({ key, from, to }) =>
      key === printed || [authoredAt, committedAt].some((at) => at >= from - commitSlack && at <= to + commitSlack),
  );
  // One turn made the commit. The hash is the surest sign, and the earliest turn is no copy.
  const [first] = found.toSorted((a, b) => Number(b.key === printed) - Number(a.key === printed) || a.from - b.from);
  return first
    ? [{ stream: first.stream, turn: first.turn, committed: first.key === printed ? "hash" : "subject" }]
    : [];
});

export const turnKey = ({ stream, turn }: TurnId): string => `${stream}#${turn}`;

const total = (items: ReadonlyArray<{ readonly weight: number }>): number =>
  items.reduce((sum, { weight }) => sum + weight, 0);

const standing = (turns: ReadonlyArray<Match>): number =>
  total(turns) + (turns.some(({ committed }) => committed) ? worthOfCommitting : 0);

/** The turns behind a change: session by session, and in each the one that wrote most first. */
export const matchChange = Effect.fnUntraced(function* (
  index: OpenIndex,
  change: Change,
): Effect.fn.Return<Array<Match>, Failure> {
  const matches = new Map<string, Match>();
  const byTurn = Arr.groupBy(yield* creditsIn(index, change), ({ write }) => turnKey(write));
  for (const [key, credits] of Object.entries(byTurn)) {
    const { stream, turn } = credits[0].write;
    matches.set(key, { stream, turn, credits, weight: total(credits), committed: undefined });
  }
  for (const turn of yield* committers(index, change)) {
    matches.set(turnKey(turn), { credits: [], weight: 0, ...matches.get(turnKey(turn)), ...turn });
  }
  return Object.values(Arr.groupBy(matches.values(), ({ stream }) => stream))
    .filter(
      (turns) =>
        total(turns) >= enoughOfASession ||
        turns.some(({ committed, credits }) => committed !== undefined || credits.some(({ convincing }) => convincing)),
    )
    .toSorted((a, b) => standing(b) - standing(a))
    .flatMap((turns) => turns.toSorted((a, b) => b.weight - a.weight || a.turn - b.turn));
});
