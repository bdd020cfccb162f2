import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { StoreError } from "../errors.ts";
import { Cache } from "../log/cache.ts";
import { parseJson } from "../log/codec.ts";
import { EventStore } from "../log/event-store.ts";
import { sessionStreams } from "../sessions/session.ts";
import { readEntries, tags } from "../sessions/stored-entry.ts";
import { Anchors, rowOf } from "./anchors.ts";
import { readReasoning } from "./reasoning-commit.ts";
import { packSketch, textKey } from "./sketch.ts";

/** The cache's first line. The rows follow it. */
const Heading = Schema.Struct({
  position: Schema.String,
  rows: Schema.Number,
  since: Schema.Number,
  /** By stream: the last entry that was read. */
  tips: Schema.Record(Schema.String, Schema.Struct({ version: Schema.Number, id: Schema.String })),
});
type Heading = typeof Heading.Type;

const isHeading = Schema.is(Heading);

const cacheName = "anchors";

const catchUp = Effect.fnUntraced(function* (
  cached: Heading | undefined,
  rows: Array<string>,
): Effect.fn.Return<Anchors, StoreError, EventStore | Cache> {
  const { streams, position, complete } = yield* (yield* EventStore).changes(cached?.position);
  if (cached && complete) return yield* catchUp(undefined, []);
  const [tips, changed] = [{ ...cached?.tips }, sessionStreams(streams)];
  let since = cached?.since ?? Number.MAX_SAFE_INTEGER;
  for (const stream of changed) {
    const known = tips[stream];
    const entries = yield* readEntries(stream, { from: known?.version, tag: tags.kind("reasoning") });
    // The stream was forgotten, or gave way to another.
    if (known && entries[0]?.entry.id !== known.id) return yield* catchUp(undefined, []);
    for (const stored of entries.slice(known ? 1 : 0)) {
      const { entry, version } = stored;
      tips[stream] = { version, id: entry.id };
      const body = yield* readReasoning(stored);
      if (!body || entry.kind !== "reasoning" || !/^[0-9a-f]{40,64}$/.test(entry.commit)) continue;
      const { parents, email, subject, authoredAt, committedAt, files } = body.code;
      const code = { parent: parents[0] ?? "", email, subjectKey: textKey(subject), authoredAt, committedAt };
      const { time, rewrites, moved } = entry;
      const about = { time, rewrites, branch: body.branch, own: moved ? undefined : { stream, version } };
      const paths = files.map(({ path }) => path);
      rows.push(rowOf(entry.commit, { ...code, ...about, sketch: packSketch(body.lines) }, paths));
      since = Math.min(since, committedAt);
    }
  }
  // Reading a few entries again is quicker than saving thousands.
  const news = rows.length - (cached?.rows ?? 0) + changed.length;
  if (!cached || (position !== cached.position && news * 500 > rows.length)) {
    const heading: Heading = { position, rows: rows.length, since, tips };
    yield* (yield* Cache).write(cacheName, [JSON.stringify(heading), ...rows].join("\n"));
  }
  return new Anchors(rows, since);
});

/** Opens only the entries that are new since the last call. */
export const readAnchors: Effect.Effect<Anchors, StoreError, EventStore | Cache> = Effect.gen(function* () {
  const rows = ((yield* (yield* Cache).read(cacheName)) ?? "").split("\n");
  const heading = parseJson(rows.shift() ?? "");
  return yield* isHeading(heading) && heading.rows === rows.length ? catchUp(heading, rows) : catchUp(undefined, []);
});
