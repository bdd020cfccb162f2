// Claude Code's lock on a file is the folder `<file>.lock`, which a holder keeps touching and removes when done.
import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as Effect from "effect/Effect";
import * as Schedule from "effect/Schedule";
import { Failure } from "../../../core/errors.ts";
import { attempt } from "./user-file.ts";

const abandonedAfterMs = 10_000;
const pollMs = 50;

const remove = (lock: string): void => rmSync(lock, { recursive: true, force: true });

const tryToTake = (lock: string): boolean => {
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > abandonedAfterMs) remove(lock);
  // It returns nothing when the folder was there already.
  return mkdirSync(lock, { recursive: true, mode: 0o700 }) !== undefined;
};

/** Runs an edit of `file` while the client cannot write it. */
export const withClientLock = <A>(file: string, edit: Effect.Effect<A, Failure>): Effect.Effect<A, Failure> => {
  // No client runs without its folder, and a removal must not make one.
  if (!existsSync(dirname(file))) return edit;
  const lock = `${file}.lock`;
  const take = attempt("lock", file, () => tryToTake(lock)).pipe(
    Effect.repeat({
      until: (taken) => taken,
      schedule: Schedule.spaced(pollMs),
      times: (1.5 * abandonedAfterMs) / pollMs,
    }),
    Effect.filterOrFail(
      (taken: boolean) => taken,
      () =>
        new Failure({
          message: `Its client keeps ${file} locked. It was left as it is.`,
          fix: "Close the client, then run `agit setup` again",
        }),
    ),
  );
  return Effect.acquireUseRelease(
    take,
    () => edit,
    () => Effect.sync(() => remove(lock)),
  );
};
