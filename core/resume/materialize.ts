import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { type AgitError, Failure, NotFound } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import type { Client, Materialized, NativeSession, WrittenRecord } from "../runtime/runtime.ts";
import { addAnchors, reregisterSession } from "../sessions/directory.ts";
import { entryOfEvent, recordOfEvent } from "../sessions/entry.ts";
import { endOf, lastEntry, lineOf } from "../sessions/line.ts";
import { type Binding, readSession, type Session } from "../sessions/session.ts";
import { type Cursor, locationOf } from "../sessions/stored-entry.ts";
import { type BaselineMap, saveBaseline } from "../settle/baseline.ts";
import { openSource, readBlock } from "../settle/blocks.ts";
import type { Settling } from "../settle/booking.ts";
import { beginningOf } from "../settle/origin.ts";
import { bindingFor } from "../settle/target.ts";
import { type ViewEvent, viewEvents } from "../view/view.ts";
import { historyOf } from "./history.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Settling>;

const baselineMapOf = (records: ReadonlyArray<WrittenRecord>, view: ReadonlyArray<ViewEvent>): BaselineMap =>
  records.flatMap(({ id, events }): BaselineMap => {
    const keys = events.flatMap((at) => view[at]?.key ?? []);
    return keys.length === 0 ? [[id]] : keys.map((key) => [id, entryOfEvent(key), recordOfEvent(key)]);
  });

const bind = Effect.fnUntraced(function* ({ stream, name }: Session, binding: Binding): Step<void> {
  const session = yield* readSession(stream);
  if (!session) return yield* new NotFound({ message: `${name} was forgotten meanwhile.` });
  yield* reregisterSession({ ...session, bindings: [...session.bindings, binding] });
}, retryOnConflict);

export interface Baseline extends Pick<Materialized, "dropped"> {
  /** The size and digest of what was written. Settlement books only what follows. */
  readonly bytes: number;
  readonly hash: string;
}

/** Writes a session's VIEW as a new session of a client, and binds that to the same branch. */
export const materializeView = Effect.fnUntraced(function* (
  session: Session,
  client: Client,
  folder: string,
): Effect.fn.Return<
  { readonly native: NativeSession; readonly baseline: Baseline },
  AgitError,
  Settling | Scope.Scope
> {
  const line = yield* lineOf(session);
  const head = yield* lastEntry(line);
  const view = yield* Stream.runCollect(viewEvents(line));
  const { session: native, records, dropped } = yield* client.materialize(historyOf(view), folder);
  const [file] = native.transcripts;
  if (!file) return yield* new Failure({ message: `${client.label} kept nothing of the session that was written.` });

  const source = yield* openSource(file);
  const digest = (yield* Digest).start();
  const blocks: Array<Uint8Array> = [];
  for (let offset = 0; offset < source.size;) {
    const block = yield* readBlock(source, offset);
    digest.update(block);
    blocks.push(block);
    offset += block.length;
  }
  const hash = digest.hex();
  const cursor: Cursor = { offset: source.size, hash, stamp: source.stamp, tip: records.at(-1)?.id };
  const saved = yield* saveBaseline(session.stream, baselineMapOf(records, view), file.name, blocks);
  yield* bind(session, {
    ...bindingFor(native),
    since: endOf(line).version,
    baselines: { [file.name]: cursor },
    materialized: head && { head: head.entry.id, at: locationOf(head), ...saved },
  });
  yield* addAnchors(session.stream, (yield* beginningOf(source, yield* client.parser)).anchors);
  return { native, baseline: { dropped, bytes: source.size, hash } };
}, Effect.scoped);
