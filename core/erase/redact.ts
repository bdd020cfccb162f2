import * as Effect from "effect/Effect";
import { type AgitError, InvalidInput } from "../errors.ts";
import { readMain } from "../files/main-log.ts";
import { secretsOnMain } from "../files/secrets.ts";
import type { Cache } from "../log/cache.ts";
import { EventStore } from "../log/event-store.ts";
import { asideRefs, keptRepository, type RepositoryKeeper } from "../projection/keeper.ts";
import { isTouched } from "../projection/remask.ts";
import { Repository } from "../projection/repository.ts";
import { type Projecting, publishedWith } from "../projection/write.ts";
import { appendMaskRecords, masking, maskingAt, masksIn, readMaskLog } from "../secrets/masks.ts";
import { Secrets } from "../secrets/secrets.ts";
import { readSession, type Session, sessionStreams } from "../sessions/session.ts";
import { readEntries } from "../sessions/stored-entry.ts";
import { catchUpFully } from "../share/contact.ts";
import type { Objects } from "../share/objects.ts";
import { type CodeOccurrence, filesHolding } from "../snapshots/holding.ts";
import { refsHolding } from "./holders.ts";
import { purgeProjections } from "./purge.ts";

type Redacting = Projecting | Cache | RepositoryKeeper | Objects;
type Step<A> = Effect.fn.Return<A, AgitError, Redacting>;

const shortestValue = 3;
export const longestValue = 65_536;

const refuse = (message: string): Effect.Effect<never, InvalidInput> => Effect.fail(new InvalidInput({ message }));

/** One value a line, so each line of a key is hidden however the key is printed. A line such as `}` is none. */
export const valuesIn = (text: string): Effect.Effect<Array<string>, InvalidInput> => {
  if (text.length > longestValue)
    return refuse(`That is more than ${longestValue} characters, and so no secret. Give the value alone.`);
  const given = text.split(/[\r\n]+/).map((line) => line.trim());
  const values = [...new Set(given.filter(({ length }) => length >= shortestValue))];
  if (given.every((line) => line === "")) return refuse("No value was given.");
  if (values.length === 0)
    return refuse(`A value has at least ${shortestValue} characters: a shorter one is in every text.`);
  return Effect.succeed(values);
};

const allSessions: Effect.Effect<Array<Session>, AgitError, EventStore> = Effect.gen(function* () {
  const sessions = yield* Effect.forEach(sessionStreams((yield* (yield* EventStore).changes()).streams), readSession);
  return sessions.filter((session) => session !== undefined);
});

export interface Occurrence {
  /** Its name now, masked. */
  readonly session: string;
  /** How many of its entries hold a value. */
  readonly entries: number;
  /** How many of those were pushed or pulled with the value in plain text. Their commits stay as they are. */
  readonly published: number;
}

export interface Redaction {
  readonly sessions: ReadonlyArray<Occurrence>;
  /** The files of code snapshots that hold one. */
  readonly code: ReadonlyArray<CodeOccurrence>;
  /** The refs that a repair set aside and that hold one. They are never pushed. */
  readonly setAside: ReadonlyArray<string>;
  /** Where `main`, which is never masked, has one in its history. */
  readonly sharedFiles: ReadonlyArray<string>;
}

const rule = "redacted";

const survey = Effect.fnUntraced(function* (values: ReadonlyArray<string>): Step<Redaction> {
  const hiding = masking(
    yield* Secrets,
    values.map((value) => ({ rule, value })),
  );
  const sessions: Array<Occurrence> = [];
  const holding = new Set<string>();
  for (const session of yield* allSessions) {
    let [entries, published] = [0, 0];
    for (const stored of yield* readEntries(session.stream)) {
      if (!(yield* isTouched(stored, hiding))) continue;
      entries++;
      holding.add(stored.entry.id);
      const masks = publishedWith(session, stored.version);
      if (stored.fetched || (masks !== undefined && (yield* isTouched(stored, hiding, yield* maskingAt(masks))))) {
        published++;
      }
    }
    if (entries > 0) sessions.push({ session: hiding.text(session.name), entries, published });
  }
  const hasAside = [...(yield* (yield* keptRepository).refs).keys()].some((ref) => ref.startsWith(asideRefs));
  const onMain = yield* secretsOnMain([(yield* readMain).head], []);
  return {
    sessions,
    code: yield* filesHolding(hiding),
    setAside: hasAside ? (yield* refsHolding(holding)).filter((ref) => ref.startsWith(asideRefs)) : [],
    sharedFiles: [...new Set(onMain.map(({ place }) => place))],
  };
});

/** Masks values in past and future turns. Unpublished commits are projected again, and the old ones pruned. */
export const redact = Effect.fnUntraced(function* (values: ReadonlyArray<string>): Step<Redaction> {
  return yield* (yield* Repository).locked(
    Effect.gen(function* () {
      yield* appendMaskRecords(values.map((value) => ({ kind: "redacted", mask: { rule, value } })));
      yield* purgeProjections;
      yield* catchUpFully;
      return yield* survey(values);
    }),
  );
});

/** Lifts the masks of false positives, and returns how many of the values were masked. */
export const allow = Effect.fnUntraced(function* (values: ReadonlyArray<string>): Step<number> {
  const masked = new Set(masksIn(yield* readMaskLog()).map(({ value }) => value));
  yield* appendMaskRecords(values.map((value) => ({ kind: "allowed", value })));
  yield* purgeProjections;
  yield* (yield* Repository).locked(catchUpFully);
  return values.filter((value) => masked.has(value)).length;
});
