import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { inAgent } from "../agents/agents.ts";
import type { AgitError } from "../errors.ts";
import { type ShownEvent, shownView } from "../export/conversation.ts";
import type { EventStore } from "../log/event-store.ts";
import type { Resolving } from "../refs/current.ts";
import { type Resolved, resolveRef } from "../refs/resolve.ts";
import { isOnLine, lastEntry, type Line } from "../sessions/line.ts";
import { tags } from "../sessions/stored-entry.ts";
import { contrast } from "../view/compare.ts";
import { planView, type ViewPlan } from "../view/fold.ts";
import type { ViewEvent } from "../view/view.ts";
import { checkIsPoint } from "./prepare.ts";
import { entriesSince } from "./since.ts";

export interface DiffSide {
  readonly ref: Resolved;
  /** The events of its VIEW that the other's lacks, masked and in order. */
  readonly only: ReadonlyArray<ShownEvent>;
}

export interface ViewDiff {
  readonly a: DiffSide;
  readonly b: DiffSide;
  /** How many turns the two lines had when they parted. */
  readonly commonTurns: number;
  /** Events that both have come in another order. */
  readonly reordered: boolean;
}

type Keyed = ShownEvent & ViewEvent;

const eventsOf = (ref: Resolved, plan: ViewPlan): Effect.Effect<Array<Keyed>, AgitError, Resolving> =>
  inAgent(ref.agent, Stream.runCollect(shownView(ref, plan)));

const without = (events: ReadonlyArray<Keyed>, others: ReadonlyArray<Keyed>): Array<Keyed> => {
  const keys = new Set(others.map(({ key }) => key));
  return events.filter(({ key }) => !keys.has(key));
};

/** The turn at which two lines part. If neither has edited its VIEW since, no earlier turn can differ. */
const firstThatMayDiffer = Effect.fnUntraced(function* (
  a: Line,
  b: Line,
): Effect.fn.Return<number, AgitError, EventStore> {
  const shared = a.flatMap(({ stream, version }, at) =>
    b[at]?.stream === stream ? [{ stream, version: Math.min(version, b[at].version) }] : [],
  );
  for (const line of [a, b]) {
    const edit = yield* lastEntry(line, tags.editsView);
    if (edit && !isOnLine(shared, edit)) return 1;
  }
  return (yield* lastEntry(shared))?.entry.turns ?? 1;
});

/** Compares two VIEWs, which may be of different agents. Events are the same when they were recorded as one. */
export const diffViews = Effect.fnUntraced(function* (
  first: string,
  second: string,
): Effect.fn.Return<ViewDiff, AgitError, Resolving> {
  const [a, b] = [yield* resolveRef(first), yield* resolveRef(second)];
  yield* Effect.forEach([a, b], checkIsPoint);
  const from = a.agent === b.agent ? yield* inAgent(a.agent, firstThatMayDiffer(a.line, b.line)) : 1;
  const inA = yield* inAgent(a.agent, entriesSince(a.line, from));
  const inB = yield* inAgent(b.agent, entriesSince(b.line, from));
  const { rests, reordered } = contrast(planView(inA), planView(inB));
  const [ofA, ofB] = [yield* eventsOf(a, rests[0]), yield* eventsOf(b, rests[1])];
  return {
    a: { ref: a, only: without(ofA, ofB) },
    b: { ref: b, only: without(ofB, ofA) },
    commonTurns: inA.findLast(({ entry }, at) => entry.id === inB[at]?.entry.id)?.entry.turns ?? 0,
    reordered,
  };
});
