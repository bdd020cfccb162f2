import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { Agent } from "../agents/home.ts";
import type { Failure } from "../errors.ts";
import { IndexProgress } from "../links/work-index.ts";
import { currentMasking, maskVersion, readMaskLog } from "../secrets/masks.ts";
import type { Mask, Secrets } from "../secrets/secrets.ts";
import { catchUp, type Follower } from "../sessions/follow.ts";
import type { ReadError, Reading } from "../sessions/records.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { type EntryText, type PassageKind, type Spot, textOfEntry } from "./passages.ts";
import type { Term } from "./query.ts";
import { wordsOf } from "./words.ts";

export interface IndexQuery {
  readonly terms: ReadonlyArray<Term>;
  /** One of the terms is enough. */
  readonly any: boolean;
  readonly kinds: ReadonlyArray<PassageKind>;
  readonly runtime: string | undefined;
  readonly since: number | undefined;
  /** In the form of `comparablePath`. */
  readonly file: string | undefined;
}

export interface Candidate extends Spot, Location {
  readonly kind: PassageKind;
  /** 0 when it is part of no turn. */
  readonly turn: number;
  readonly time: number;
  /** Higher is better. What was said scores above all that tools were given or gave. */
  readonly score: number;
}

export interface OpenTextIndex {
  /** Best first, and one for each turn. */
  find(query: IndexQuery, limit: number): Effect.Effect<ReadonlyArray<Candidate>, Failure>;
  streamsWith(terms: ReadonlyArray<Term>): Effect.Effect<ReadonlyArray<string>, Failure>;
  /** How many records of the mask stream all of its text has had applied. Undefined while it is new. */
  readonly masks: Effect.Effect<number | undefined, Failure>;
  setMasks(version: number): Effect.Effect<void, Failure>;
}

/** Where each agent's full-text index is kept. */
export class TextIndex extends Context.Service<
  TextIndex,
  {
    /** The work may run a second time, if the index has to be built anew. */
    with<A, E, R>(
      work: (index: OpenTextIndex, follower: Follower<ReadonlyArray<EntryText>>) => Effect.Effect<A, E, R>,
    ): Effect.Effect<A, E | Failure, R | Agent>;
  }
>()("agit/TextIndex") {}

const wordsEnough = 8;

/** A value may be glued to what stands before it, so its first word is left out where the rest is telling. */
const termOf = ({ after = "", value }: Mask): Term => {
  const words = wordsOf((after + value).normalize("NFC")).slice(0, wordsEnough);
  return { words: words.slice(1).join("").length >= 16 ? words.slice(1) : words, prefix: true };
};

/** Forgets the sessions that were indexed before a secret of theirs was known, so that they are read again. */
const applyNewMasks = Effect.fnUntraced(function* (
  index: OpenTextIndex,
  follower: Follower<ReadonlyArray<EntryText>>,
): Effect.fn.Return<void, ReadError, Reading> {
  const [applied, current] = [yield* index.masks, yield* maskVersion];
  if (applied === current) return;
  const records = applied === undefined ? [] : yield* readMaskLog({ from: applied + 1, to: current });
  const terms = records.flatMap((record) => (record.kind === "allowed" ? [] : [termOf(record.mask)]));
  yield* follower.forget(yield* index.streamsWith(terms.filter(({ words }) => words.length > 0)));
  yield* index.setMasks(current);
});

/** Asks the current agent's index, once it has caught up with the log and its masks. */
export const findCandidates = (
  query: IndexQuery,
  limit: number,
): Effect.Effect<ReadonlyArray<Candidate>, ReadError, TextIndex | Agent | Reading | Secrets> =>
  TextIndex.use((indexes) =>
    indexes.with(
      Effect.fnUntraced(function* (index, follower) {
        yield* applyNewMasks(index, follower);
        yield* catchUp(follower, textOfEntry, yield* IndexProgress);
        // A path that was indexed before its secret was known would confirm a guess.
        if (query.file && (yield* currentMasking).text(query.file) !== query.file) return [];
        return yield* index.find(query, limit);
      }),
    ),
  );
