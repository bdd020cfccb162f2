import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import type { Client, NativeSession } from "../runtime/runtime.ts";
import { sessionsBoundTo } from "../sessions/directory.ts";
import { isRecorded } from "../sessions/entry.ts";
import { entriesOf, type Line, lineOf } from "../sessions/line.ts";
import type { Binding, Session } from "../sessions/session.ts";
import { readEntries, type StoredEntry } from "../sessions/stored-entry.ts";
import { openSource, provePrefix } from "../settle/blocks.ts";
import type { Settling } from "../settle/booking.ts";
import { compareMutable } from "../settle/mutable.ts";
import { cursorOf } from "../settle/target.ts";
import { sameView } from "../view/compare.ts";
import { planView } from "../view/fold.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Settling>;

/** What another machine recorded of the same session is in this machine's file only once it has been matched. */
const isFrom = ({ nativeId, since }: Binding, { entry, fetched, version }: StoredEntry): boolean =>
  "native" in entry && entry.native?.id === nativeId && (!fetched || version <= since);

/** Whether the context that a transcript gives its client is the VIEW. It has its baseline, and no edit made since. */
const equalsView = Effect.fnUntraced(function* (session: Session, binding: Binding, line: Line): Step<boolean> {
  const entries = yield* entriesOf(line);
  const baselineEnd = entries.findIndex(({ entry }) => entry.id === binding.materialized?.head);
  const known = entries.filter(
    (stored, at) =>
      at <= baselineEnd || isFrom(binding, stored) || (stored.stream !== session.stream && isRecorded(stored.entry)),
  );
  return known.length === entries.length || (yield* sameView(line, planView(known), planView(entries)));
});

/** Whether these files still begin with all that was settled from them. */
const isIntact = Effect.fnUntraced(function* (
  session: Session,
  binding: Binding,
  native: NativeSession,
  { parser }: Client,
) {
  for (const file of native.transcripts) {
    const [cursor, source] = [yield* cursorOf(session, binding, file.name), yield* openSource(file)];
    // A rewind that no event has followed yet is in the file, and not in the VIEW.
    if (!cursor || cursor.announced) return false;
    if (cursor.stamp === source.stamp) continue;
    const intact = file.mutable
      ? (yield* compareMutable(session, binding, source, cursor, yield* parser)).intact
      : yield* provePrefix(source, cursor);
    if (!intact) return false;
  }
  return true;
}, Effect.scoped);

/** The client's own session that it would resume with exactly the VIEW, and that can go on on this branch. */
export const findContinuable = Effect.fnUntraced(function* (
  session: Session,
  client: Client,
  folder: string,
): Step<NativeSession | undefined> {
  for (const binding of session.bindings.filter(({ runtime }) => runtime === client.name).toReversed()) {
    const [current] = yield* sessionsBoundTo(binding.nativeId, binding.runtime);
    const since = yield* readEntries(session.stream, { from: binding.since + 1 });
    const overtaken = since.some((stored) => stored.entry.kind === "turn" && !isFrom(binding, stored));
    if (current?.stream !== session.stream || overtaken) continue;
    const native = yield* client.find(binding.nativeId);
    // A fork that only points at its history cannot be resumed without its source.
    if (!native || (native.forkOf?.record !== undefined && !native.forkOf.source)) continue;
    if (client.resumesIn?.(native, folder) === false) continue;
    const names = new Set(native.transcripts.map(({ name }) => name));
    const settled = since.flatMap((stored) => (isFrom(binding, stored) ? stored.entry.parts : []));
    if (settled.some(({ role, name }) => role === "transcript" && !names.has(name))) continue;
    if (
      (yield* equalsView(session, binding, yield* lineOf(session))) &&
      (yield* isIntact(session, binding, native, client))
    ) {
      return native;
    }
  }
  return undefined;
});
