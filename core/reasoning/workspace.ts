import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import type { ReflogEntry } from "./reflog.ts";

export interface TouchedFile {
  readonly commit: string;
  readonly path: string;
  /** The id of its new content. */
  readonly blob: string;
}

/** As `git add` names them: every change, or those to tracked files. */
export type Sweep = "all" | "update";

/** What reasoning needs of the user's repository besides its commits. Each call is one git process. */
export class Workspace extends Context.Service<
  Workspace,
  {
    /** The latest entries of the branches' reflogs and of every worktree's HEAD, each ref's newest first. */
    readonly reflog: Effect.Effect<ReadonlyArray<ReflogEntry>, AgitError>;
    /** The local branches' tips, by name. */
    readonly branches: Effect.Effect<ReadonlyMap<string, string>, AgitError>;
    /** Reads no file's content. The commits must exist. */
    touched(commits: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<TouchedFile>, AgitError>;
    /** Paths from the root. */
    readonly staged: Effect.Effect<ReadonlyArray<string>, AgitError>;
    /** The tracked files whose changes are not staged. */
    readonly unstaged: Effect.Effect<ReadonlyArray<string>, AgitError>;
    /** `git add`, in the current folder. */
    stage(pathspecs: ReadonlyArray<string>, sweep?: Sweep): Effect.Effect<void, AgitError>;
    /** `git commit`, or `git commit --all`, with the user's hooks and config. */
    commit(message: string, all?: boolean): Effect.Effect<void, AgitError>;
  }
>()("agit/Workspace") {}
