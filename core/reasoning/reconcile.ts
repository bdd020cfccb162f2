import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { type ChangedCommit, type CodeCommit, CodeHistory } from "../links/code-history.ts";
import { retryOnConflict } from "../log/codec.ts";
import type { Writing } from "../sessions/append.ts";
import { readAncestry } from "./ancestry.ts";
import type { Anchors, Origins } from "./anchors.ts";
import { readAnchors } from "./read-anchors.ts";
import { isDetached, noteEvents, type Place, type Placing, readPlace } from "./branches.ts";
import { blockerOf } from "./guard.ts";
import { appendReasoning } from "./reasoning-commit.ts";
import { rewritesIn, type Tracing, traceOrigins } from "./rewrites.ts";

export type Reconciling = Placing | Tracing | Writing;
type Step<A> = Effect.fn.Return<A, AgitError, Reconciling>;

/** What git did to the branch since agit last looked. Each is told once. */
export type Notice =
  | { readonly kind: "amend"; readonly from: string; readonly to: string; readonly reasoningCommit: string }
  | { readonly kind: "rewrite"; readonly commits: ReadonlyArray<string> }
  | { readonly kind: "rewind"; readonly orphaned: number; readonly ancestor: string | undefined }
  | { readonly kind: "return"; readonly restored: number };

/** How many of the commits that came or went are searched for rewrites now. Any other is searched when it is asked about. */
const mostTraced = { afterRewrite: 500, otherwise: 20 };

type Lost = Pick<CodeCommit, "id" | "parents">;

const reasoningCount = (anchors: Anchors, origins: Iterable<string>): number =>
  [...origins].reduce((sum, origin) => sum + (anchors.get(origin)?.own.length ?? 0), 0);

const listed = (from: string, not: string, limit?: number): Effect.Effect<Array<CodeCommit>, AgitError, CodeHistory> =>
  CodeHistory.use((history) => Stream.runCollect(history.commits({ from: [from], not: [not], limit })));

const changesIn = (
  only: ReadonlyArray<string>,
  withText: boolean,
): Effect.Effect<Array<ChangedCommit>, AgitError, CodeHistory> =>
  CodeHistory.use((history) => Stream.runCollect(history.changes({ only }, withText)));

/** Those of the origins that no anchor in the branch's history has. */
const stranded = Effect.fnUntraced(function* (
  anchors: Anchors,
  origins: ReadonlySet<string>,
  head: string,
  gone: ReadonlySet<string>,
): Step<Set<string>> {
  const carriers = anchors.carrying(origins).filter(({ commit }) => !gone.has(commit));
  const ancestry = yield* readAncestry(carriers.length === 0 ? [] : [head, ...carriers.map(({ commit }) => commit)]);
  const left = new Set(origins);
  for (const { commit, origins: carried } of carriers) {
    if (ancestry.reaches(head, commit)) for (const origin of carried.keys()) left.delete(origin);
  }
  return left;
});

const nearestAnchor = (anchors: Anchors, head: string): Effect.Effect<string | undefined, AgitError, CodeHistory> =>
  CodeHistory.use((history) =>
    history.commits({ from: [head], limit: 1000 }).pipe(
      Stream.filter(({ id }) => anchors.has(id)),
      Stream.take(1),
      Stream.runCollect,
      Effect.map(([found]) => found?.id),
    ),
  );

/** Writes rewrites down while the evidence lasts, which also gives it to teammates. */
const recordMoves = Effect.fnUntraced(function* (
  { checkout }: Place,
  moved: ReadonlyArray<ChangedCommit>,
  originsOf: (commit: string) => Origins,
  lost: ReadonlyArray<Lost>,
): Step<Array<Notice>> {
  const [first] = moved;
  if (!first) return [];
  const drafts = moved.map((code) => ({
    code,
    branch: checkout.branch ?? "",
    rewrites: rewritesIn(originsOf(code.id)),
  }));
  const { ids } = yield* appendReasoning(drafts);
  const [old, ...others] = lost.filter(({ id }) =>
    [...originsOf(id).keys()].some((each) => originsOf(first.id).has(each)),
  );
  return old && others.length === 0 && moved.length === 1 && old.parents[0] === first.parents[0]
    ? [{ kind: "amend", from: old.id, to: first.id, reasoningCommit: ids[0] ?? "" }]
    : [{ kind: "rewrite", commits: moved.map(({ id }) => id) }];
});

/** The commits that the branch had at `tip` and has no more. Undefined if git has pruned them. */
const lostSince = Effect.fnUntraced(function* (
  tip: string,
  head: string,
  gained: ReadonlyArray<CodeCommit>,
): Step<Array<Lost> | undefined> {
  if (gained.some(({ parents }) => parents.includes(tip))) return [];
  const lost = yield* listed(tip, head);
  if (lost.length > 0) return lost;
  return (yield* Stream.runCount((yield* CodeHistory).commits({ only: [tip] }))) > 0 ? [] : undefined;
});

/** The branch's own anchors stand in for the commits that git has pruned. */
const standIns = Effect.fnUntraced(function* (
  anchors: Anchors,
  branch: string,
  tip: string,
  head: string,
): Step<Array<Lost>> {
  const own = [...new Set([...anchors.madeOn(branch), anchors.get(tip) ?? []].flat())];
  const ancestry = yield* readAncestry([head, ...own.map(({ commit }) => commit)]);
  const missing = own.filter(({ commit }) => !ancestry.reaches(head, commit));
  // Of a commit's earlier forms, only the latest was still on the branch.
  const latest = new Map(missing.flatMap((anchor) => Array.from(anchor.origins.keys(), (each) => [each, anchor])));
  return [...new Set(latest.values())].map(({ commit, parent }) => ({ id: commit, parents: parent ? [parent] : [] }));
});

interface Outcome {
  readonly notices: Array<Notice>;
  readonly orphans: ReadonlyArray<string>;
}

const follow = Effect.fnUntraced(function* (place: Place, tip: string, head: string, read?: CodeCommit): Step<Outcome> {
  const { branch, reflog } = place;
  const isNext = read?.id === head && read.parents.join() === tip;
  const gained = isNext ? [read] : yield* listed(head, tip, mostTraced.afterRewrite);
  const known = yield* lostSince(tip, head, gained);
  const advanced = known?.length === 0;
  if (advanced && branch.orphans.length === 0) return { notices: [], orphans: [] };
  const anchors = yield* readAnchors;
  if (anchors.size === 0) return { notices: [], orphans: [] };
  const lost = known ?? (yield* standIns(anchors, branch.name, tip, head));
  const most = advanced || isDetached(branch.name) ? mostTraced.otherwise : mostTraced.afterRewrite;
  const only = [gained, lost].flatMap((side) => side.slice(0, most).flatMap(({ id }) => (anchors.has(id) ? [] : id)));
  // A commit that reasoning moves to is written down with its text, but the text of hundreds is too much to hold.
  const withText = only.length <= mostTraced.otherwise;
  const changed = yield* changesIn(only, withText);
  const traced = yield* traceOrigins(anchors, changed, reflog);
  const originsOf = (id: string): Origins => traced.get(id) ?? anchors.get(id)?.origins ?? new Map();
  const carriedBy = (commits: ReadonlyArray<{ readonly id: string }>): Set<string> =>
    new Set(commits.flatMap(({ id }) => [...originsOf(id).keys()]));

  const [taken, brought] = [carriedBy(lost), carriedBy(gained)];
  const missed = new Set([...taken, ...branch.orphans]);
  const moving = gained
    .map(({ id }) => id)
    .filter((id) => !anchors.has(id) && [...originsOf(id).keys()].some((each) => missed.has(each)));
  const moved = withText ? changed.filter(({ id }) => moving.includes(id)) : yield* changesIn(moving, true);
  const notices = yield* recordMoves(place, moved.toReversed(), originsOf, lost);
  // To move a detached HEAD is to look elsewhere, and loses nothing.
  if (isDetached(branch.name)) return { notices, orphans: [] };

  const unseen = gained.length === mostTraced.afterRewrite || known === undefined;
  const suspects = [...(unseen ? missed : taken)].filter((origin) => !brought.has(origin));
  const still = yield* stranded(anchors, new Set(suspects), head, new Set(lost.map(({ id }) => id)));
  const kept = branch.orphans.filter((origin) => (unseen ? still.has(origin) : !brought.has(origin)));
  const fresh = [...still].filter((origin) => !branch.orphans.includes(origin));
  const restored = reasoningCount(anchors, branch.orphans) - reasoningCount(anchors, kept);
  if (restored > 0) notices.push({ kind: "return", restored });
  if (fresh.length > 0) {
    const ancestor = moving[0] ?? (yield* nearestAnchor(anchors, head));
    notices.push({ kind: "rewind", orphaned: reasoningCount(anchors, fresh), ancestor });
  }
  return { notices, orphans: [...kept, ...fresh] };
});

export interface Reconciled {
  readonly place: Place;
  readonly notices: ReadonlyArray<Notice>;
}

/** `reconcile` for a caller that has read a commit, which may be all that the branch has gained. */
export const reconcileKnowing = Effect.fnUntraced(function* (read: CodeCommit | undefined): Step<Reconciled> {
  const place = yield* readPlace;
  const { checkout, branch, reflog } = place;
  const { head } = checkout;
  if (head === undefined || head === branch.tip || blockerOf(checkout)) return { place, notices: [] };
  const tip = branch.tip ?? reflog.earliestTip(branch.name) ?? head;
  const { notices, orphans } = tip === head ? { notices: [], orphans: [] } : yield* follow(place, tip, head, read);
  return { place: yield* noteEvents(place, [{ kind: "seen", branch: branch.name, tip: head, orphans }]), notices };
}, retryOnConflict);

/** Catches up with what git did to the current branch. If it has not moved, that costs one read of the reflog. */
export const reconcile: Effect.Effect<Reconciled, AgitError, Reconciling> = reconcileKnowing(undefined);
