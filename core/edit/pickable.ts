import { entryOfEvent, type Picked } from "../sessions/entry.ts";
import { type Location, locationOf, type StoredEntry } from "../sessions/stored-entry.ts";
import { planView, type Slice, type ViewItem } from "../view/fold.ts";

/** Why a turn is not in its line's VIEW, if it is not. One that a compaction kept a part of counts as compacted. */
export type Standing = "in-view" | "compacted" | "reverted" | "rewound";

/** A turn that a line recorded or picked, ready to go into a `pick` or `merge` entry of another. */
export interface PickableTurn {
  /** Without the events that the line reverted, and without any compaction's summary. */
  readonly picked: Picked;
  /** Where the entries are that `picked` names, oldest first. They belong in the new entry's `links`. */
  readonly links: Readonly<Record<string, Location>>;
  /** The place of the entry that opened it, which is on a third line if this one picked it. */
  readonly opening: Location;
  readonly standing: Standing;
  /** Nothing but reverts keeps any of it out of the VIEW. */
  readonly inPlace: boolean;
}

const byTurn = (items: ReadonlyArray<ViewItem>): Map<string, Array<Slice>> => {
  const turns = new Map<string, Array<Slice>>();
  for (const item of items) {
    if (item.kind !== "slice" || item.summary || item.turn === undefined) continue;
    const slices = turns.get(item.turn);
    if (slices) slices.push(item);
    else turns.set(item.turn, [item]);
  }
  return turns;
};

const opensIn = (turn: string, slices: ReadonlyArray<Slice> | undefined): number | undefined =>
  slices?.find(({ entry }) => entry === turn)?.from;

/** Every turn that a line's entries ever put in its VIEW, by the id of its opening entry, in the VIEW's order. Pure. */
export const pickableAmong = (entries: ReadonlyArray<StoredEntry>): Map<string, PickableTurn> => {
  const plan = planView(entries);
  const current = byTurn(plan.items);
  const uncompacted = byTurn(planView(entries, ["compaction"]).items);
  const dropped = new Map<string, Array<string>>();
  for (const key of plan.revertedEvents)
    dropped.set(entryOfEvent(key), [...(dropped.get(entryOfEvent(key)) ?? []), key]);
  const pickable = new Map<string, PickableTurn>();
  for (const [turn, ever] of byTurn(planView(entries, ["compaction", "rewind", "undo"]).items)) {
    const kept = uncompacted.get(turn);
    const slices = kept ?? ever;
    const links = Object.fromEntries(slices.map(({ entry, source }) => [entry, locationOf(source)]));
    const opening = links[turn];
    if (!opening) continue;
    const without = [
      ...new Set(slices.flatMap((slice) => [...(slice.without ?? []), ...(dropped.get(slice.entry) ?? [])])),
    ];
    const spans = slices.map(({ entry, from, to }) => ({ entry, from, ...(to === undefined ? {} : { to }) }));
    const whole = opensIn(turn, current.get(turn)) === opensIn(turn, slices);
    pickable.set(turn, {
      picked: { turn, spans, ...(without.length > 0 ? { without } : {}) },
      links,
      opening,
      inPlace: whole,
      standing: plan.revertedTurns.has(turn) ? "reverted" : !kept ? "rewound" : whole ? "in-view" : "compacted",
    });
  }
  return pickable;
};
