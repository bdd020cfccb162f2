import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type AgitError, InvalidInput } from "../errors.ts";
import { Event } from "../events/event.ts";
import { toBytes } from "../log/bytes.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { appendEntries, placeAfter, type Writing } from "../sessions/append.ts";
import { directoryVersion, openSession, sessionNamed } from "../sessions/directory.ts";
import { endOf, lastEntry, lineOf } from "../sessions/line.ts";
import { subjectOf } from "../sessions/names.ts";
import { libraryRuntime } from "../sessions/records.ts";
import { longestLine } from "../runtime/split-records.ts";

export interface RecordedTurn {
  /** The turn's number in its session, from 1. */
  readonly turn: number;
}

const encodeEvents = Schema.encodeEffect(Schema.Array(Schema.fromJsonString(Event)));

/** Records one turn of a program's own on a session, which is made if need be. The events begin with its prompt. */
export const recordTurn = Effect.fnUntraced(function* (
  sessionName: string,
  events: ReadonlyArray<Event>,
): Effect.fn.Return<RecordedTurn, AgitError, Writing> {
  const lines = yield* Effect.mapError(
    encodeEvents(events),
    (cause) => new InvalidInput({ message: `These are not events: ${cause.message}`, cause }),
  );
  const [prompt, ...rest] = events;
  if (prompt?.kind !== "prompt" || rest.some(({ kind }) => kind === "prompt")) {
    return yield* new InvalidInput({ message: "A turn is one prompt, and then the events that followed it." });
  }
  const bytes = toBytes(`${lines.join("\n")}\n`);
  if (bytes.length > longestLine) return yield* new InvalidInput({ message: "A turn may hold at most 128 MiB." });

  const seenAt = yield* directoryVersion;
  const session =
    (yield* sessionNamed(sessionName)) ?? (yield* openSession({ name: sessionName, bindings: [] }, seenAt));
  const line = yield* lineOf(session);
  const opens = (yield* Digest).uuid();
  const placement = yield* placeAfter((yield* lastEntry(line))?.entry, "turn", opens);
  const entry = {
    ...placement,
    kind: "turn",
    time: yield* Clock.currentTimeMillis,
    subject: subjectOf(prompt.text),
    parts: [{ role: "transcript", name: "events.jsonl" }],
    native: { runtime: libraryRuntime, id: session.stream.slice(session.stream.indexOf("/") + 1) },
    opens,
  } as const;
  yield* appendEntries(endOf(line), [{ entry, contents: [{ bytes }] }]);
  return { turn: entry.turns };
}, retryOnConflict);
