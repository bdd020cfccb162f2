import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Stream from "effect/Stream";
import type { GitError } from "../errors.ts";
import { type Commit, type CommitFile, Repository } from "../projection/repository.ts";

/** Branches by name, each with its commit. */
export type Tips = ReadonlyMap<string, string>;

export interface ObjectInfo {
  readonly id: string;
  readonly type: string;
  readonly size: number;
}

/** A commit whose blobs are in the repository already. */
interface Outline extends Omit<Commit, "branch" | "files"> {
  readonly files: ReadonlyArray<Omit<CommitFile, "bytes"> & { readonly blob: string }>;
}

/** One repository's objects. Each call is one git process, however many objects it names. */
export interface ObjectStore {
  /** Each commit that `tips` reach and `without` do not, with its parents, parents first. Absent ones of `without` are ignored. */
  ancestry(
    tips: Iterable<string>,
    without?: Iterable<string>,
  ): Effect.Effect<ReadonlyMap<string, ReadonlyArray<string>>, GitError>;
  /** For each id or `commit:path`, what it names, if anything. */
  describe(names: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<ObjectInfo | undefined>, GitError>;
  /** The objects' bytes, in order, read no faster than they are taken. */
  contents(ids: ReadonlyArray<string>): Stream.Stream<Uint8Array, GitError>;
  /** The ids that the projection would give these commits. No branch moves. */
  idsOf(commits: ReadonlyArray<Outline>): Effect.Effect<ReadonlyArray<string>, GitError>;
  readonly branches: Effect.Effect<Tips, GitError>;
}

/** Reads git repositories in bulk. */
export class Objects extends Context.Service<Objects, { at(repository: string): ObjectStore }>()("agit/Objects") {}

export const ownObjects: Effect.Effect<ObjectStore, never, Objects | Repository> = Effect.gen(function* () {
  return (yield* Objects).at((yield* Repository).path);
});
