import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { StoreError } from "../errors.ts";
import { EventStore } from "../log/event-store.ts";
import { concatBytes, toBytes } from "../log/bytes.ts";
import { type NativeDocument, Runtime } from "../runtime/runtime.ts";
import { splitRecords } from "../runtime/split-records.ts";
import { isRecorded, type Part, turnNumber } from "../sessions/entry.ts";
import { entriesOf, type Line } from "../sessions/line.ts";
import { libraryRuntime } from "../sessions/records.ts";
import { type Materialization, readSession } from "../sessions/session.ts";
import { readParts, type StoredEntry, wholeLines } from "../sessions/stored-entry.ts";

/** One of a client's files, as the log holds it. */
export interface RecordedFile {
  readonly name: string;
  readonly role: Part["role"];
  readonly runtime: string | undefined;
  /** The place on the line of the last entry that has some of it. */
  readonly latest: number;
  /** `resume` began it on another machine, and only what the client added to it has come here. */
  readonly partial: boolean;
  readonly content: Stream.Stream<Uint8Array, StoreError, EventStore>;
}

interface Piece {
  readonly stored: StoredEntry;
  readonly index: number;
}

const contentOf = (pieces: ReadonlyArray<Piece>): RecordedFile["content"] =>
  Stream.mapEffect(Stream.fromIterable(pieces, { chunkSize: 1 }), ({ stored, index }, position) =>
    Effect.map(readParts(stored), (parts) => {
      const content = parts[index];
      // The next piece repeats a torn line.
      return content && position < pieces.length - 1 ? wholeLines(content) : (content?.bytes ?? new Uint8Array());
    }),
  );

const baselineContent = ({ map, file }: Materialization): Stream.Stream<Uint8Array, StoreError, EventStore> =>
  Stream.mapEffect(Stream.range(1, file.blocks, 1), (block) =>
    EventStore.use((store) => store.body(map.stream, map.version + block)),
  );

/** What `resume` wrote of a file before the client added this first piece to it. */
const beginningOf = ({ stored, index }: Piece): RecordedFile["content"] =>
  Stream.unwrap(
    Effect.map(readSession(stored.stream), (session) => {
      const part = stored.entry.parts[index];
      // A file that was altered since is booked from its first byte, under a binding that has no baseline.
      const written = session?.bindings.find(({ baselines }) => part && baselines?.[part.name])?.materialized;
      return written && written.file.name === part?.name && !part.restarts ? baselineContent(written) : Stream.empty;
    }),
  );

/** The fetched entries with which a client's session went on from a VIEW. Any other begins a line, a fork or a copy. */
const resumedElsewhere = (entries: ReadonlyArray<StoredEntry>): Set<StoredEntry> => {
  const firstOfSession = new Map<string, StoredEntry>();
  for (const stored of entries.toReversed()) {
    const native = "native" in stored.entry ? stored.entry.native : undefined;
    if (native && native.runtime !== libraryRuntime) firstOfSession.set(native.id, stored);
  }
  const firsts = [...firstOfSession.values()];
  return new Set(firsts.filter(({ entry, fetched }) => fetched && isRecorded(entry) && entry.parents.length > 0));
};

/**
 * The client's files behind a line, byte for byte and unmasked, in the order in which they began. A fork that the
 * client made has files of its own, so those before it are not among them.
 */
export const recordedFiles = Effect.fnUntraced(function* (
  line: Line,
  fromTurn: number = 0,
): Effect.fn.Return<Array<RecordedFile>, StoreError, EventStore> {
  const entries = yield* entriesOf(line);
  const ownFiles = entries.findLastIndex(({ entry }) => entry.kind === "fork" && entry.native !== undefined);
  const files = new Map<string, Omit<RecordedFile, "content" | "partial"> & { readonly pieces: Array<Piece> }>();
  for (const [latest, stored] of (fromTurn > 0 ? entries : entries.slice(Math.max(0, ownFiles))).entries()) {
    const { entry } = stored;
    if (!("native" in entry) || (fromTurn > 0 && (!isRecorded(entry) || turnNumber(entry) < fromTurn))) continue;
    for (const [index, { name, role, restarts }] of entry.parts.entries()) {
      const pieces = (restarts ? undefined : files.get(name)?.pieces) ?? [];
      pieces.push({ stored, index });
      files.set(name, { name, role, runtime: entry.native?.runtime, latest, pieces });
    }
  }
  const resumed = resumedElsewhere(entries);
  return Array.from(files.values(), ({ pieces, ...file }) => ({
    ...file,
    partial: file.role === "transcript" && pieces[0] !== undefined && resumed.has(pieces[0].stored),
    content: Stream.concat(pieces[0] && fromTurn === 0 ? beginningOf(pieces[0]) : Stream.empty, contentOf(pieces)),
  }));
});

const assembled = (document: NativeDocument, { content }: RecordedFile): RecordedFile["content"] =>
  Stream.runCollect(content).pipe(
    Effect.flatMap((pieces) => document.assemble(Array.from(splitRecords(concatBytes(pieces)), ({ value }) => value))),
    Effect.map(toBytes),
    Stream.fromEffect,
  );

/** The recorded files in the form that their clients read: a mutable transcript gives way to its document. */
export const nativeFiles = Effect.fnUntraced(function* (
  line: Line,
  fromTurn: number = 0,
): Effect.fn.Return<Array<RecordedFile>, StoreError, EventStore | Runtime> {
  const { clients } = yield* Runtime;
  const files = new Map((yield* recordedFiles(line, fromTurn)).map((file) => [file.name, file]));
  for (const file of files.values()) {
    const client = file.role === "transcript" ? clients.find(({ name }) => name === file.runtime) : undefined;
    const document = client?.documentOf?.(file.name);
    if (!document) continue;
    const exact = files.get(document.name);
    const isCurrent = exact !== undefined && exact.latest >= file.latest && fromTurn === 0;
    files.delete(document.name);
    files.set(file.name, {
      ...file,
      name: document.name,
      content: isCurrent ? exact.content : assembled(document, file),
    });
  }
  return [...files.values()];
});
