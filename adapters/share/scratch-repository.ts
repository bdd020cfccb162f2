import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Failure, GitError } from "../../core/errors.ts";
import { onDisk } from "../files.ts";
import { runGit } from "../git/process.ts";

export const initBare = (cwd: string): Effect.Effect<unknown, GitError> =>
  runGit(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"], {
    cwd,
    as: "own",
    env: { GIT_DEFAULT_REF_FORMAT: "files" },
  });

const removed = (folder: string): void => rmSync(folder, { recursive: true, force: true });

const temporary = (makeFolder: () => string): Effect.Effect<string, Failure | GitError, Scope.Scope> =>
  Effect.tap(
    Effect.acquireRelease(onDisk(makeFolder), (folder) => Effect.sync(() => removed(folder))),
    initBare,
  );

/** The path of an empty bare repository that is removed with the scope. */
export const scratchRepository: Effect.Effect<string, Failure | GitError, Scope.Scope> = temporary(() =>
  mkdtempSync(join(tmpdir(), "agit-scratch-")),
);

/** The same in a given place, where a crash may have left one. */
export const scratchRepositoryAt = (folder: string): Effect.Effect<string, Failure | GitError, Scope.Scope> =>
  temporary(() => {
    removed(folder);
    mkdirSync(folder);
    return folder;
  });
