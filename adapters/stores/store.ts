import * as Effect from "effect/Effect";
import { Failure, StoreError, VersionConflict } from "../../core/errors.ts";
import { EventStore, type NewRecord } from "../../core/log/event-store.ts";
import { REPAIR, seal, splitTags } from "./frame.ts";
import type { Access, Medium } from "./medium.ts";
import { pack } from "./packing.ts";
import { recentFrames } from "./recent-frames.ts";
import { bodyAt, findDamage, frameAt, select, soundTip } from "./reading.ts";

const STREAM_NAME = /^[a-z0-9_-]+(?:\/[a-z0-9_-]+)*$/;
/** A name must fit in a file name. */
const MAX_NAME_LENGTH = 240;
const DISK_FULL = /ENOSPC|EDQUOT|No space left|quota exceeded/i;

const checkName = (stream: string): Effect.Effect<void, StoreError> =>
  stream.length <= MAX_NAME_LENGTH && STREAM_NAME.test(stream)
    ? Effect.void
    : Effect.fail(
        new StoreError({
          message: `${JSON.stringify(stream)} is no stream name: use segments of a-z, 0-9, _ and - joined by /, up to ${MAX_NAME_LENGTH} characters`,
        }),
      );

const checkHeaders = (stream: string, records: ReadonlyArray<NewRecord>): Effect.Effect<void, StoreError> =>
  records.every(({ header }) => !header.includes("\n") && header.isWellFormed())
    ? Effect.void
    : Effect.fail(new StoreError({ message: `A header for stream ${stream} is not one line of well-formed text` }));

const explain = (location: string, cause: unknown): StoreError => {
  if (cause instanceof StoreError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  if (DISK_FULL.test(reason)) {
    const message = `The disk that holds ${location} is full. What was recorded before is safe`;
    return new StoreError({ message, fix: "Free some space and try again", cause });
  }
  const fix = cause instanceof Failure ? cause.fix : undefined;
  return new StoreError({ message: `Cannot use the log in ${location}: ${reason}`, fix, cause });
};

/** The whole contract of `EventStore`, over any medium. */
export const makeStore = (access: Access): EventStore["Service"] => {
  const failure = (cause: unknown): StoreError => explain(access.location, cause);

  const run = <A>(mode: "shared" | "exclusive", work: (medium: Medium) => Promise<A>): Effect.Effect<A, StoreError> =>
    // A promise cannot be stopped, and access must outlast it.
    access[mode]((medium) =>
      Effect.uninterruptible(Effect.tryPromise({ try: () => work(medium), catch: failure })),
    ).pipe(Effect.mapError(failure));

  /** A reader that crosses a drop can see what looks like damage, so it looks again with the writers held off. */
  const inspect = <A>(stream: string, work: (medium: Medium) => Promise<A>): Effect.Effect<A, StoreError> =>
    checkName(stream).pipe(
      Effect.andThen(run("shared", work)),
      Effect.catchIf(
        (error) => error.fix === REPAIR,
        (error) => Effect.mapError(run("exclusive", work), () => error),
      ),
    );

  const recent = recentFrames();

  return EventStore.of({
    append: Effect.fnUntraced(function* (stream, expected, records) {
      yield* checkName(stream);
      yield* checkHeaders(stream, records);
      const packed = yield* pack(records);
      const actual = yield* run("exclusive", async (medium) => {
        const tip = await soundTip(medium, stream);
        if (tip.version === expected && packed.length > 0) await medium.write(stream, tip, seal(stream, tip, packed));
        return tip.version;
      });
      if (actual === expected) return expected + packed.length;
      const message = `Stream ${stream} is at version ${actual}, not ${expected}: another writer came first`;
      return yield* new VersionConflict({ message, stream, expected, actual });
    }),
    version: (stream) => inspect(stream, async (medium) => (await soundTip(medium, stream)).version),
    read: (stream, selection = {}) =>
      inspect(stream, async (medium) => {
        const frames = await select(medium, stream, selection);
        recent.note(stream, frames);
        return frames.map(({ version, header }) => ({ version, header }));
      }),
    body: (stream, version) => inspect(stream, (medium) => bodyAt(medium, stream, version, recent.at(stream, version))),
    tags: (stream, version) =>
      inspect(stream, async (medium) => splitTags((await frameAt(medium, stream, version)).tags)),
    changes: (since) => run("shared", async (medium) => medium.changes(since)),
    verify: (stream) =>
      Effect.flatMap(
        inspect(stream, (medium) => findDamage(medium, stream)),
        (found) =>
          found.length === 0
            ? Effect.succeed(found)
            : Effect.orElseSucceed(
                run("exclusive", (medium) => findDamage(medium, stream)),
                () => found,
              ),
      ),
    drop: (stream) =>
      Effect.andThen(
        checkName(stream),
        run("exclusive", async (medium) => {
          recent.clear();
          return medium.erase(stream);
        }),
      ),
  });
};
