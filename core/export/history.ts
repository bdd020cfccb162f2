import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { followMainLocked } from "../files/main.ts";
import { commitsOf } from "../projection/project.ts";
import { Repository } from "../projection/repository.ts";
import type { Projecting } from "../projection/write.ts";
import type { Resolved } from "../refs/resolve.ts";
import { currentMasking } from "../secrets/masks.ts";
import { type Entry, runtimeOf } from "../sessions/entry.ts";
import { entriesBackwards } from "../sessions/line.ts";

/** One commit of a branch. */
export interface LogRow {
  readonly kind: Entry["kind"] | "files";
  /** Only a turn has a number. */
  readonly turn?: number | undefined;
  readonly commit: string;
  readonly subject: string;
  readonly time: number;
  readonly runtime?: string | undefined;
  /** What the client did to its own context here. */
  readonly jumps?: ReadonlyArray<"rewind" | "undo" | "compaction"> | undefined;
}

/** A session's entries up to a ref, or those of its range, newest first. No body is opened. */
export const sessionLog = ({ line, turn, until }: Resolved): Stream.Stream<LogRow, AgitError, Projecting> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const commitOf = yield* commitsOf(line);
      const masking = yield* currentMasking;
      const first = until === undefined ? 0 : (turn ?? 0);
      return entriesBackwards(line).pipe(
        Stream.takeWhile(({ entry }) => entry.turns >= first),
        Stream.map((stored): LogRow => {
          const { entry } = stored;
          return {
            kind: entry.kind,
            turn: entry.kind === "turn" ? entry.turns : undefined,
            commit: commitOf(stored),
            subject: masking.subject(entry.subject),
            time: entry.time,
            runtime: runtimeOf(entry),
            jumps: "jumps" in entry ? entry.jumps?.map(({ kind }) => kind) : undefined,
          };
        }),
      );
    }),
  );

/** The history of the shared files, newest first. */
export const mainLog: Stream.Stream<LogRow, AgitError, Projecting> = Stream.unwrap(
  Effect.map(
    Repository.use((repository) => repository.locked(Effect.andThen(followMainLocked, repository.history("main")))),
    (commits) =>
      Stream.fromIterable(
        commits.map(({ id, subject, time }) => ({ kind: "files" as const, commit: id, subject, time })),
      ),
  ),
);
