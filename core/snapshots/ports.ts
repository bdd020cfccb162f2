import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AgitError, Failure, GitError } from "../errors.ts";
import type { Tree } from "./snapshot.ts";

/** A file's bytes and permission bits, or a symlink's target and none. */
export interface Content {
  readonly bytes: Uint8Array;
  readonly mode?: number | undefined;
}

export interface Status extends Omit<Tree, "files"> {
  /** The paths that may differ from HEAD, tracked ones first, each with its blob there. */
  readonly paths: ReadonlyMap<string, string | undefined>;
}

export interface FileSighting {
  readonly kind: "file";
  readonly size: number;
  readonly inode: number;
  readonly changedAt: number;
  /** Changes whenever the file does. Absent while it is too fresh to promise that. */
  readonly stamp: string | undefined;
  readonly read: Effect.Effect<Content, Failure>;
}

export type Sighting =
  | FileSighting
  | { readonly kind: "absent" | "folder" | "repository" | "unreadable" }
  /** It cannot be there, since a file or a symlink stands where one of its folders would. */
  | { readonly kind: "behind"; readonly obstacle: string };

/** Reads work trees, and writes nothing. No symlink is followed. */
export class CodeReader extends Context.Service<
  CodeReader,
  {
    /** One git process, which is under way when this returns. The inner effect waits for it. */
    status(root: string): Effect.Effect<Effect.Effect<Status, GitError>>;
    look(root: string, path: string): Sighting;
  }
>()("agit/CodeReader") {}

/** Reads the commits of the user's repository. Its index and refs are never written. */
export class CodeCommits extends Context.Service<
  CodeCommits,
  {
    has(root: string, commit: string): Effect.Effect<boolean, GitError>;
    /** No commit stands for an empty one. */
    changedBetween(root: string, a: string | undefined, b: string | undefined): Effect.Effect<Array<string>, GitError>;
    /** Those of the files that the commit has, as a checkout would write them: filtered, with line ends converted. */
    checkedOut(
      root: string,
      commit: string,
      paths: ReadonlyArray<string>,
    ): Effect.Effect<ReadonlyMap<string, Content>, GitError | Failure>;
  }
>()("agit/CodeCommits") {}

/** Reads blobs of the user's repository, and fails unless all are there. With no reader, `why` ignores snapshots. */
export const ReadBlobs = Context.Reference<BlobReader | undefined>("agit/ReadBlobs", { defaultValue: () => undefined });

export type BlobReader = (
  root: string,
  ids: ReadonlyArray<string>,
) => Effect.Effect<ReadonlyArray<Uint8Array>, GitError>;

/** Changes work trees. It refuses any path that leads through a symlink, or into a repository's own files. */
export class CodeWriter extends Context.Service<
  CodeWriter,
  {
    /** Replaces the file, and writes through no link. A folder that holds no file gives way. */
    write(root: string, path: string, content: Content): Effect.Effect<void, Failure>;
    /** The folders that this empties go too. */
    remove(root: string, path: string): Effect.Effect<void, Failure>;
    filesUnder(root: string, folder: string): Effect.Effect<ReadonlyArray<string>, Failure>;
    /** Makes a git worktree with a detached HEAD, and returns its top. */
    addWorktree(root: string, folder: string, commit: string): Effect.Effect<string, GitError | Failure>;
  }
>()("agit/CodeWriter") {}

/** One turn's snapshot as it travels. */
export interface Parcel {
  readonly id: string;
  readonly manifest: Uint8Array;
  /** By hash. */
  readonly contents: ReadonlyMap<string, Uint8Array>;
}

export const codeRefs = "refs/code/";

/** Keeps snapshots on a git remote, apart from its branches. */
export class CodeRemote extends Context.Service<
  CodeRemote,
  {
    list(url: string): Effect.Effect<ReadonlySet<string>, AgitError>;
    send<R>(
      url: string,
      parcels: ReadonlyArray<Effect.Effect<Parcel, AgitError, R>>,
    ): Effect.Effect<void, AgitError, R>;
    fetch(url: string, id: string): Effect.Effect<Parcel, AgitError>;
  }
>()("agit/CodeRemote") {}
