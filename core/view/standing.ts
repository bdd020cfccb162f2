// A stretch of a long session set against its VIEW. No more headers are read than the session's edits reach back to.
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import { type Line, turnEntries } from "../sessions/line.ts";
import { type ReadError, type Reading, readTurn } from "../sessions/records.ts";
import type { StoredEntry } from "../sessions/stored-entry.ts";
import { isReverted, type Slice, type ViewPlan } from "./fold.ts";
import { readRecentPlan } from "./recent.ts";
import { planEvents } from "./view.ts";

/** A VIEW begins with the line's first `untouched` turns, which only reverts have changed. The plan's items follow. */
export interface Outline {
  readonly untouched: number;
  readonly plan: ViewPlan;
}

export const outlineOf = Effect.fnUntraced(function* (line: Line): Effect.fn.Return<Outline, StoreError, EventStore> {
  const { plan, untouched } = yield* readRecentPlan(line);
  const [first] = plan.items;
  const followsOn = Option.isSome(yield* Stream.runHead(untouched));
  return {
    untouched: followsOn && first?.kind === "slice" && "entry" in first.source ? first.source.entry.turns - 1 : 0,
    plan: { ...plan, items: plan.items.filter((item) => item.kind !== "slice" || !isReverted(plan, item)) },
  };
});

const wholeSlices = (entries: ReadonlyArray<StoredEntry>): Array<Slice> => {
  const turn = entries.find(({ entry }) => entry.kind === "turn")?.entry.id;
  return entries.map((source) => ({ kind: "slice", entry: source.entry.id, source, turn, from: 0, to: undefined }));
};

/** Some parts of a VIEW, counted from 1: each untouched turn is one, and so is each item after them. */
export const partOfView = Effect.fnUntraced(function* (
  line: Line,
  { untouched, plan }: Outline,
  from: number,
  to: number,
): Effect.fn.Return<ViewPlan, StoreError, EventStore> {
  const early: Array<Slice> = [];
  for (let turn = from; turn <= Math.min(to, untouched); turn++)
    early.push(...wholeSlices(yield* turnEntries(line, turn)));
  const late = plan.items.slice(Math.max(0, from - 1 - untouched), Math.max(0, to - untouched));
  return { ...plan, items: [...early, ...late] };
});

/** How much of a recorded turn a resumed session would see. */
export interface Standing {
  readonly events: number;
  /** The numbers of its events that the VIEW lacks. */
  readonly missing: ReadonlySet<number>;
  /** A revert took the whole turn, and not a compaction or rewind. */
  readonly reverted: boolean;
}

/** A turn that is in its line's VIEW whole gets no standing. */
export const standingsOf = Effect.fnUntraced(function* (
  line: Line,
  turns: ReadonlyArray<number>,
): Effect.fn.Return<Map<number, Standing>, ReadError, Reading> {
  const { untouched, plan } = yield* outlineOf(line);
  const standings = new Map<number, Standing>();
  for (const turn of turns) {
    const entries = yield* turnEntries(line, turn);
    const ids = new Set(entries.map(({ entry }) => entry.id));
    const later = plan.items.flatMap((item) => (item.kind === "slice" && ids.has(item.entry) ? [item] : []));
    const items = turn <= untouched ? [...wholeSlices(entries), ...later] : later;
    const reverted = [...ids].some((id) => plan.revertedTurns.has(id));
    const whole = items.filter(({ from, to, without }) => from === 0 && to === undefined && !without);
    // Headers tell of most turns that they are whole, so their bodies stay shut.
    if (!reverted && whole.length === ids.size && plan.revertedEvents.size === 0) continue;
    const { events } = yield* readTurn(line, turn);
    const kept = new Set(yield* Stream.runCollect(Stream.map(planEvents(line, { ...plan, items }), ({ key }) => key)));
    const missing = new Set(events.filter(({ key }) => !kept.has(key)).map(({ number }) => number));
    if (missing.size > 0) standings.set(turn, { events: events.length, missing, reverted });
  }
  return standings;
});
