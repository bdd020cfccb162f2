import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AuthFailure, Failure, GitError, NetworkFailure } from "../errors.ts";
import type { Tips } from "./objects.ts";

type Remotely<A> = Effect.Effect<A, AuthFailure | NetworkFailure | GitError | Failure>;

/** Talks to remotes through the user's git, with their config and credentials. */
export class Transport extends Context.Service<
  Transport,
  {
    /** A URL as it is, and a path as one that means the same from any folder. */
    absolute(url: string): string;
    list(url: string, repository?: string): Remotely<Tips>;
    /** The commits with no parent under the remote's `main`. It leaves nothing on this machine. */
    rootsOfMain(url: string): Remotely<ReadonlyArray<string>>;
    /** Brings the branches' objects. No ref changes, so what the log does not take is pruned in time. */
    fetch(url: string, repository: string, tips: Tips): Remotely<void>;
    /** Never forces. Returns why the remote refused each branch that it did. */
    push(url: string, repository: string, tips: Tips): Remotely<ReadonlyMap<string, string>>;
  }
>()("agit/Transport") {}
