import * as Effect from "effect/Effect";
import { type AgitError, Precondition } from "../errors.ts";
import type { Cache } from "../log/cache.ts";
import type { RepositoryKeeper } from "../projection/keeper.ts";
import { readOverall, writeOverall } from "../projection/ledger.ts";
import { catchUpLocked } from "../projection/project.ts";
import { Repository, rootCommit } from "../projection/repository.ts";
import type { Projecting } from "../projection/write.ts";
import { maskVersion } from "../secrets/masks.ts";
import { type Objects, ownObjects, type Tips } from "./objects.ts";
import { type Remote, withoutCredentials } from "./remotes.ts";
import { Transport } from "./transport.ts";

export type Sharing = Projecting | Objects | RepositoryKeeper | Transport | Cache;

/**
 * Brings git up to the log until no mask arrives meanwhile, and returns the mask version with which every commit that
 * is not frozen now agrees. The caller holds the repository's lock.
 */
export const catchUpFully: Effect.Effect<number, AgitError, Projecting> = Effect.gen(function* () {
  for (;;) {
    const masks = yield* maskVersion;
    yield* catchUpLocked();
    if (masks === (yield* maskVersion)) return masks;
  }
});

/** Has the next catch-up erase what a fetch brought and the log did not take. */
export const pruneLater: Effect.Effect<void, AgitError, Repository> = Effect.flatMap(readOverall, (overall) =>
  writeOverall({ ...overall, unpruned: true }),
);

const notAnAgent = (url: string): Precondition =>
  new Precondition({
    message: `${withoutCredentials(url)} holds something other than an agent. agit shares context; for code, use git.`,
    fix: "An agent needs a repository of its own, made empty: with no README or licence.",
  });

/** Refuses a remote that is neither empty nor an agent, before any of it reaches an agent's repository. */
export const checkIsAgent = Effect.fnUntraced(function* (
  url: string,
  tips: Tips,
): Effect.fn.Return<void, AgitError, Transport> {
  const main = tips.get("main");
  if (tips.size === 0 || main === rootCommit) return;
  if (main === undefined || !(yield* (yield* Transport).rootsOfMain(url)).includes(rootCommit)) {
    return yield* notAnAgent(url);
  }
});

export interface Listing {
  readonly tips: Tips;
  /** The branches whose commit is not in the repository. */
  readonly absent: Tips;
}

/** What a remote holds now. The caller holds the repository's lock. */
export const listRemote = Effect.fnUntraced(function* ({ url }: Remote): Effect.fn.Return<Listing, AgitError, Sharing> {
  const tips = yield* (yield* Transport).list(url, (yield* Repository).path);
  const found = yield* (yield* ownObjects).describe([...tips.values()]);
  const absent = new Map([...tips].filter((_, index) => found[index] === undefined));
  if (absent.size === tips.size) yield* checkIsAgent(url, tips);
  return { tips, absent };
});

export const fetchBranches = Effect.fnUntraced(function* (
  { url }: Remote,
  branches: Iterable<readonly [name: string, tip: string]>,
): Effect.fn.Return<void, AgitError, Sharing> {
  const tips = new Map(branches);
  if (tips.size > 0) yield* (yield* Transport).fetch(url, (yield* Repository).path, tips);
});
