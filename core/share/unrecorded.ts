// Without hooks, nothing tells agit that a client has written more, so push and pull look for themselves.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Equal from "effect/Equal";
import * as Result from "effect/Result";
import * as Schema from "effect/Schema";
import type { AgitError } from "../errors.ts";
import { Cache } from "../log/cache.ts";
import { parseAs } from "../log/codec.ts";
import { settleSession } from "../record/settle-session.ts";
import { clientNamed } from "../sessions/records.ts";
import { readSession, type Session } from "../sessions/session.ts";
import type { Settling } from "../settle/booking.ts";
import { settle } from "../settle/settle.ts";
import { perSession } from "./per-session.ts";

/** Tells without opening a file whether it may have changed. What is no file has no stamp. */
export class FileStamps extends Context.Service<FileStamps, { of(path: string): string | undefined }>()(
  "agit/FileStamps",
) {}

const Transcript = Schema.Struct({ runtime: Schema.String, nativeId: Schema.String, path: Schema.String });
type Transcript = typeof Transcript.Type;

/** Settles a transcript, and says whether nothing more can come of it unless it is written again. */
const settleTranscript = Effect.fnUntraced(function* ({
  runtime,
  nativeId,
  path,
}: Transcript): Effect.fn.Return<boolean, AgitError, Settling> {
  const native = yield* (yield* clientNamed(runtime)).at(path);
  return native?.nativeId !== nativeId || (yield* settle(native)).final;
});

const stampsName = "settled-stamps";
const isStamps = Schema.is(Schema.Record(Schema.String, Schema.String));

const settleAll: Effect.Effect<Array<AgitError>, AgitError, Settling | Cache | FileStamps> = Effect.gen(function* () {
  const cache = yield* Cache;
  const stamps = yield* FileStamps;
  const bound = yield* perSession({
    cacheName: "transcripts",
    schema: Schema.Array(Transcript),
    read: (stream) =>
      Effect.map(readSession(stream), (session) =>
        session?.bindings.map(({ runtime, nativeId, path }) => ({ runtime, nativeId, path })),
      ),
  });
  const transcripts = new Map([...bound.values()].flat().map((each) => [`${each.nativeId} ${each.path}`, each]));
  const before = parseAs(isStamps, yield* cache.read(stampsName)) ?? {};
  const after: Record<string, string> = {};
  const failures: Array<AgitError> = [];
  for (const [key, transcript] of transcripts) {
    const stamp = stamps.of(transcript.path);
    const isSame = stamp !== undefined && stamp === before[key];
    const finished = isSame ? Result.succeed(true) : yield* Effect.result(settleTranscript(transcript));
    if (Result.isFailure(finished)) failures.push(finished.failure);
    else if (finished.success && stamp !== undefined) after[key] = stamp;
  }
  if (!Equal.equals(before, after)) yield* cache.write(stampsName, JSON.stringify(after));
  return failures;
});

/**
 * Records what the transcripts of these sessions, or of all, have gained. One that cannot be recorded stops no other,
 * and its failure is returned. Only a named session is searched for if its client has moved it.
 */
export const recordGains = (
  sessions?: ReadonlyArray<Session>,
): Effect.Effect<Array<AgitError>, AgitError, Settling | Cache | FileStamps> =>
  sessions
    ? Effect.map(
        Effect.forEach(sessions, (session) => Effect.result(settleSession(session))),
        (outcomes) => outcomes.filter(Result.isFailure).map(({ failure }) => failure),
      )
    : settleAll;
