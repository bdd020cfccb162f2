import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Failure, GitError, NotFound, Precondition } from "../errors.ts";
import type { FileChange } from "./patch.ts";

export interface BlamedLine {
  readonly number: number;
  readonly text: string;
  /** The commit that brought it in; undefined while it is in none. */
  readonly commit: string | undefined;
  /** The file's path at that commit, from the top of the work tree. */
  readonly path: string;
}

/** Whatever differs from HEAD, staged or not, with all the rest of each file. Untracked files are only named. */
export interface TreeChanges {
  readonly tracked: ReadonlyArray<FileChange>;
  readonly untracked: ReadonlyArray<string>;
}

type Reads<A, E = never> = Effect.Effect<A, E | GitError | Precondition | Failure>;

/** The user's files as they are now. Nothing here writes to their index. */
export class WorkTree extends Context.Service<
  WorkTree,
  {
    readonly changes: Reads<TreeChanges>;
    /** An untracked file, by its path from the top, as a change that adds it. */
    newFile(path: string): Reads<FileChange>;
    /**
     * A line and a few on either side. The path is as the user gave it: absolute, or from the current folder. An
     * agent's cache makes it quick for an old line.
     */
    blame(path: string, line: number, agent?: string): Reads<ReadonlyArray<BlamedLine>, NotFound>;
  }
>()("agit/WorkTree") {}
