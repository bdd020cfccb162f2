import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import type { ChangedCommit } from "../links/code-history.ts";
import type { Cache } from "../log/cache.ts";
import type { EventStore } from "../log/event-store.ts";
import { currentMasking } from "../secrets/masks.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { entryAt } from "../sessions/line.ts";
import type { Anchors, Evidence } from "./anchors.ts";
import { readAnchors } from "./read-anchors.ts";
import { readReasoning, type Thought } from "./reasoning-commit.ts";
import type { Reflog } from "./reflog.ts";
import { type Tracing, traceOrigins } from "./rewrites.ts";
import { maskThought } from "./thoughts.ts";

/** A reasoning commit, masked, as it bears on some code commit. */
export interface Checkpoint {
  readonly id: string;
  readonly message: string;
  readonly thoughts: ReadonlyArray<Thought>;
  readonly time: number;
  /** The code commit that it was made on, which may have been rewritten since. */
  readonly madeOn: string;
  readonly evidence: Evidence;
}

/**
 * The reasoning commits behind each of these code commits that has any, oldest first, from all replicas of the current
 * agent. The number of git processes does not depend on the number of commits.
 */
export const reasoningBehind = Effect.fnUntraced(function* (
  commits: ReadonlyArray<ChangedCommit>,
  known?: { readonly anchors: Anchors; readonly reflog: Reflog },
): Effect.fn.Return<Map<string, Array<Checkpoint>>, AgitError, Tracing | EventStore | Cache | Secrets> {
  const anchors = known?.anchors ?? (yield* readAnchors);
  const masking = yield* currentMasking;
  const found = new Map<string, Array<Checkpoint>>();
  for (const [commit, origins] of yield* traceOrigins(anchors, commits, known?.reflog)) {
    const checkpoints: Array<Checkpoint> = [];
    // A commit that was cut short and repeated has bound its thoughts twice.
    const seen = new Set<string>();
    for (const [madeOn, evidence] of origins) {
      for (const stored of yield* Effect.forEach(anchors.get(madeOn)?.own ?? [], entryAt)) {
        const { id, time } = stored.entry;
        const body = yield* readReasoning(stored);
        if (!body || seen.has(id)) continue;
        const thoughts = body.thoughts.filter((each) => !seen.has(each.id)).map((each) => maskThought(each, masking));
        for (const each of [id, ...thoughts.map((thought) => thought.id)]) seen.add(each);
        checkpoints.push({ id, message: masking.text(body.message), thoughts, time, madeOn, evidence });
      }
    }
    checkpoints.sort((a, b) => a.time - b.time);
    if (checkpoints.length > 0) found.set(commit, checkpoints);
  }
  return found;
});
