import * as Context from "effect/Context";
import type * as Stream from "effect/Stream";
import type { GitError } from "../errors.ts";
import type { FileChange } from "./patch.ts";

/** A commit of the user's own repository. Times are milliseconds since the epoch. */
export interface CodeCommit {
  readonly id: string;
  readonly parents: ReadonlyArray<string>;
  readonly tree: string;
  readonly author: string;
  readonly email: string;
  readonly authoredAt: number;
  readonly committedAt: number;
  readonly subject: string;
  /** A shallow clone lacks its parents, so what it changed is not known. Set only where changes were read. */
  readonly shallow?: boolean;
}

export interface ChangedCommit extends CodeCommit {
  /** Against its parent, with renames followed. For a merge, only the lines that differ from every parent. */
  readonly files: ReadonlyArray<FileChange>;
}

/** Revisions are anything git takes for one, any number of them. Those that name nothing are passed over. */
export type CommitSelection =
  /** Just these, in this order, each once. */
  | { readonly only: ReadonlyArray<string> }
  /** These and their ancestors, newest first. */
  | {
      /** `everywhere` is HEAD and all local and remote branches. */
      readonly from: ReadonlyArray<string> | "everywhere";
      /** Leaves out these and their ancestors. */
      readonly not?: ReadonlyArray<string> | undefined;
      readonly limit?: number | undefined;
      /** The walk stops at commits that were committed before this time. */
      readonly since?: number | undefined;
    };

/** Reads the user's commits. Each read is one git process, which ends when its stream is left. */
export class CodeHistory extends Context.Service<
  CodeHistory,
  {
    commits(selection: CommitSelection): Stream.Stream<CodeCommit, GitError>;
    changes(selection: CommitSelection, withText?: boolean): Stream.Stream<ChangedCommit, GitError>;
    /** The same, with all the rest of each file as `kept`. */
    changesInContext(selection: CommitSelection): Stream.Stream<ChangedCommit, GitError>;
  }
>()("agit/CodeHistory") {}
