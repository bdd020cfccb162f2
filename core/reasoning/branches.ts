// What this machine knows of a project's code branches. It is one local stream, so a branch switch moves no files.
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { noteName } from "../agents/agents.ts";
import { Checkout, type CheckoutState } from "../code/checkout.ts";
import type { AgitError, StoreError, VersionConflict } from "../errors.ts";
import { Cache } from "../log/cache.ts";
import { parseJson, reader, retryOnConflict } from "../log/codec.ts";
import type { Digest } from "../log/digest.ts";
import { EventStore } from "../log/event-store.ts";
import { movesOf } from "./branch-moves.ts";
import { Thought } from "./reasoning-commit.ts";
import type { Reflog } from "./reflog.ts";
import { readReflog } from "./rewrites.ts";
import { Workspace } from "./workspace.ts";

const text = Schema.String;
const versions = Schema.Array(Schema.Number);

const BranchEvent = Schema.Union([
  /** `head` is the commit that the thought was had on, if there was one. */
  Schema.Struct({ kind: Schema.Literal("recorded"), branch: text, thought: Thought, head: Schema.optional(text) }),
  Schema.Struct({ kind: Schema.Literals(["committed", "cleared"]), branch: text, thoughts: versions }),
  /** The moves happen at once, so two branches can swap names. */
  Schema.Struct({
    kind: Schema.Literal("renamed"),
    moves: Schema.Array(Schema.Tuple([text, text])),
    marks: Schema.Array(text),
  }),
  Schema.Struct({ kind: Schema.Literal("seen"), branch: text, tip: text, orphans: Schema.Array(text) }),
]);
type BranchEvent = typeof BranchEvent.Type;

const Branch = Schema.Struct({
  name: text,
  /** Where its pending thoughts are in the stream. */
  pending: versions,
  lastThoughtAt: Schema.optional(Schema.Number),
  /** Where it stood when agit last looked. */
  tip: Schema.optional(text),
  /** The commits whose reasoning it has lost. */
  orphans: Schema.Array(text),
});
type Branch = typeof Branch.Type;

const Branches = Schema.Struct({
  version: Schema.Number,
  branches: Schema.Array(Branch),
  /** The renames that have been followed. */
  marks: Schema.Array(text),
});
type Branches = typeof Branches.Type;

const isBranches = Schema.is(Branches);
const readEvents = reader(BranchEvent);

const blank = (name: string): Branch => ({ name, pending: [], orphans: [] });

const evolve = (before: Branches, events: ReadonlyArray<BranchEvent>): Branches => {
  const branches = new Map(before.branches.map((branch) => [branch.name, branch]));
  const named = (name: string): Branch => branches.get(name) ?? blank(name);
  let { version, marks } = before;
  for (const event of events) {
    version++;
    if (event.kind === "renamed") {
      marks = marks.concat(event.marks);
      const moving = event.moves.flatMap(([from, to]) => (branches.has(from) ? [{ ...named(from), name: to }] : []));
      for (const [from] of event.moves) branches.delete(from);
      for (const branch of moving) {
        branches.set(branch.name, { ...branch, pending: [...named(branch.name).pending, ...branch.pending] });
      }
      continue;
    }
    const branch = named(event.branch);
    if (event.kind === "recorded") {
      branches.set(branch.name, {
        ...branch,
        pending: [...branch.pending, version],
        lastThoughtAt: event.thought.time,
      });
    } else if (event.kind === "seen") branches.set(branch.name, { ...branch, tip: event.tip, orphans: event.orphans });
    else {
      const done = new Set(event.thoughts);
      branches.set(branch.name, { ...branch, pending: branch.pending.filter((at) => !done.has(at)) });
    }
  }
  return { version, marks, branches: [...branches.values()] };
};

/** The current code branch, with all that is known of it. */
export interface Place {
  readonly checkout: CheckoutState;
  readonly reflog: Reflog;
  readonly stream: string;
  readonly all: Branches;
  readonly branch: Branch;
}

export type Placing = Checkout | Workspace | EventStore | Cache | Digest;
type Step<A> = Effect.fn.Return<A, AgitError, Placing>;

/** Each worktree has its own detached HEAD. No branch has a space in its name. */
const keyOf = ({ branch, rebasing, root }: CheckoutState): string => branch ?? rebasing ?? `HEAD in ${root}`;

export const isDetached = (key: string): boolean => key.includes(" ");

const placed = (place: Omit<Place, "branch">): Place => {
  const key = keyOf(place.checkout);
  return { ...place, branch: place.all.branches.find(({ name }) => name === key) ?? blank(key) };
};

/** Fails with a conflict if another command wrote since the place was read. */
export const noteEvents = Effect.fnUntraced(function* (
  place: Place,
  events: ReadonlyArray<BranchEvent>,
): Effect.fn.Return<Place, StoreError | VersionConflict, EventStore> {
  const records = events.map((event) => ({ header: JSON.stringify(event) }));
  yield* (yield* EventStore).append(place.stream, place.all.version, records);
  return placed({ ...place, all: evolve(place.all, events) });
});

const foldedAtOnce = 32;

const readBranches = Effect.fnUntraced(function* (
  stream: string,
): Effect.fn.Return<Branches, StoreError, EventStore | Cache> {
  const [cache, name] = [yield* Cache, stream.replace("/", "-")];
  const value = parseJson((yield* cache.read(name)) ?? "");
  const usable = isBranches(value) && value.version <= (yield* (yield* EventStore).version(stream));
  const cached = usable ? value : { version: 0, branches: [], marks: [] };
  const events = yield* readEvents(stream, { from: cached.version + 1 });
  const branches = evolve(cached, events);
  if (events.length > foldedAtOnce) yield* cache.write(name, JSON.stringify(branches));
  return branches;
});

const followReflog = (place: Place): Effect.Effect<Place, AgitError, EventStore> => {
  const { reflog, all, branch, checkout } = place;
  const { moves, marks } = movesOf(reflog, all.branches, new Set(all.marks), {
    name: branch.name,
    head: checkout.head,
  });
  return moves.length === 0 ? Effect.succeed(place) : noteEvents(place, [{ kind: "renamed", moves, marks }]);
};

/** An unborn branch has no reflog, and reflogs expire. A new name then takes over the branch that vanished from its spot. */
const followVanished = Effect.fnUntraced(function* (place: Place): Step<Place> {
  const { all, branch, checkout, reflog } = place;
  if (all.branches.includes(branch) || checkout.branch === undefined) return place;
  const suspects = all.branches.filter(
    ({ name, pending, tip }) =>
      pending.length > 0 &&
      !isDetached(name) &&
      (tip === undefined || (tip === checkout.head && reflog.earliestTip(branch.name) === undefined)),
  );
  if (suspects.length === 0) return place;
  const existing = yield* (yield* Workspace).branches;
  const vanished = suspects.find(({ name }) => !existing.has(name));
  if (!vanished) return place;
  return yield* noteEvents(place, [{ kind: "renamed", moves: [[vanished.name, branch.name]], marks: [] }]);
});

// Two clones may share an agent, and their branches of one name are not the same.
const streamOf = ({ commonDirectory }: Pick<CheckoutState, "commonDirectory">): Effect.Effect<string, never, Digest> =>
  Effect.map(noteName(commonDirectory), (name) => `thoughts/${name}`);

/** Whether there may be anything to tell, which takes no look at the reflog. */
export const peek: Effect.Effect<{ moved: boolean; anyPending: boolean }, AgitError, Placing> = Effect.gen(
  function* () {
    const checkout = yield* (yield* Checkout).state;
    const { branches } = yield* readBranches(yield* streamOf(checkout));
    return {
      moved: branches.find(({ name }) => name === keyOf(checkout))?.tip !== checkout.head,
      anyPending: branches.some(({ pending }) => pending.length > 0),
    };
  },
);

/** Finds the current branch, after following any renames. */
export const readPlace: Effect.Effect<Place, AgitError, Placing> = Effect.gen(function* () {
  const checkout = yield* (yield* Checkout).state;
  const stream = yield* streamOf(checkout);
  const [reflog, all] = yield* Effect.all([readReflog, readBranches(stream)], { concurrency: 2 });
  return yield* followVanished(yield* followReflog(placed({ checkout, reflog, stream, all })));
}).pipe(retryOnConflict);

/** For an event that holds whatever other commands did meanwhile. */
export const noteAnyway = (place: Place, event: BranchEvent): Effect.Effect<Place, AgitError, Placing> =>
  Effect.catchTag(noteEvents(place, [event]), "VersionConflict", () =>
    retryOnConflict(Effect.flatMap(readPlace, (again) => noteEvents(again, [event]))),
  );

export interface Pending {
  readonly thought: Thought;
  readonly head: string | undefined;
}

/** Oldest first, and unmasked. */
export const readPending = Effect.fnUntraced(function* ({
  stream,
  branch,
}: Pick<Place, "stream" | "branch">): Effect.fn.Return<Array<Pending>, StoreError, EventStore> {
  const events = yield* Effect.forEach(branch.pending, (at) => readEvents(stream, { from: at, to: at }));
  return events
    .flat()
    .flatMap((event) => (event.kind === "recorded" ? { thought: event.thought, head: event.head } : []));
});

/** What is pending on every branch of a clone, unmasked. It asks git nothing. */
export const allPendingIn = Effect.fnUntraced(function* (
  commonDirectory: string,
): Effect.fn.Return<Array<Pending & { readonly branch: string }>, StoreError, EventStore | Cache | Digest> {
  const stream = yield* streamOf({ commonDirectory });
  const lists = yield* Effect.forEach((yield* readBranches(stream)).branches, (branch) =>
    Effect.map(readPending({ stream, branch }), (found) => found.map((each) => ({ ...each, branch: branch.name }))),
  );
  return lists.flat();
});
