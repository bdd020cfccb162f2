import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { inAgent } from "../agents/agents.ts";
import { type AgitError, InvalidInput, NotFound } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import { projectSession } from "../projection/project.ts";
import type { Resolving } from "../refs/current.ts";
import type { Resolved } from "../refs/resolve.ts";
import { appendEntries, placeAfter, type Writing } from "../sessions/append.ts";
import { entryOfEvent } from "../sessions/entry.ts";
import { endOf, entriesOf, isOnLine, type Line, lineOf } from "../sessions/line.ts";
import { type Location, type StoredEntry, tags } from "../sessions/stored-entry.ts";
import { planView } from "../view/fold.ts";
import { checkOperands, listed, mergeAt, nameOf, openingsOf } from "./operands.ts";
import { pickableAmong, type PickableTurn } from "./pickable.ts";
import { resolveAllSettled, type SettledRef } from "./prepare.ts";
import { entriesSince } from "./since.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Writing>;

export interface CherryPicked {
  /** The turns that were added at the end of the VIEW. */
  readonly picked: ReadonlyArray<string>;
  /** What had been reverted, and is back in its place. */
  readonly restored: ReadonlyArray<string>;
  /** Those of `restored` whose place the client has compacted or rewound away. */
  readonly stillOut: ReadonlyArray<string>;
  /** What the VIEW held already. If that is all, nothing was written. */
  readonly unchanged: ReadonlyArray<string>;
}

/** The last picked entry of each other session. As parents, they bring the picked turns to every clone. */
const furtherParents = (line: Line, links: Readonly<Record<string, Location>>): Array<string> => {
  const foreign = Object.entries(links).filter(([, location]) => !isOnLine(line, location));
  const inOrder = foreign.toSorted(([, a], [, b]) => a.version - b.version);
  return [...new Map(inOrder.map(([id, { stream }]) => [stream, id])).values()];
};

/** The first of a line's turns that bears on these, which it may have recorded itself or picked. */
const firstConcerned = Effect.fnUntraced(function* (line: Line, openings: ReadonlyArray<StoredEntry>): Step<number> {
  const ids = new Set(openings.map(({ entry }) => entry.id));
  const edits = yield* entriesOf(line, { tag: tags.editsView });
  const picking = edits.filter(({ entry }) => "picks" in entry && entry.picks.some(({ turn }) => ids.has(turn)));
  return [...openings, ...picking].reduce((first, { entry }) => Math.min(first, entry.turns), Infinity);
});

const turnsNamed = (ref: Resolved, target: Resolved): Effect.Effect<Array<StoredEntry>, AgitError, Writing> =>
  ref.event === undefined
    ? openingsOf(ref)
    : Effect.fail(
        new InvalidInput({
          message: `A cherry-pick takes whole turns, and ${nameOf(ref)} is one event.`,
          fix: `agit cherry-pick ${nameOf({ ...ref, event: undefined })} --into ${target.branch}`,
        }),
      );

/** Appends one entry that adds turns to a session's VIEW, and undoes the reverts of those that it has. */
export const cherryPickInto = Effect.fnUntraced(function* (
  target: Resolved,
  refs: ReadonlyArray<Resolved>,
): Step<CherryPicked> {
  yield* checkOperands(target, refs);
  const line = yield* lineOf(target.session);
  const named = yield* Effect.forEach(refs, (ref) =>
    ref.path === undefined ? turnsNamed(ref, target) : Effect.map(mergeAt({ ...ref, line }), (merge) => [merge]),
  );
  const from = yield* firstConcerned(line, named.flat());
  const entries = yield* entriesSince(line, from);
  const held = pickableAmong(entries);
  const trimmed = new Set(Array.from(planView(entries).revertedEvents, entryOfEvent));
  const offers = new Map([[target.session.stream, held]]);

  const picks = new Map<string, PickableTurn & { readonly name: string }>();
  const restores = new Map<string, string>();
  const [unchanged, stillOut] = [new Set<string>(), new Set<string>()];
  for (const [index, ref] of refs.entries()) {
    for (const { entry } of named[index] ?? []) {
      if (entry.kind === "merge") {
        if (trimmed.has(entry.id)) restores.set(entry.id, nameOf(ref));
        else unchanged.add(nameOf(ref));
        continue;
      }
      const offered =
        offers.get(ref.session.stream) ?? pickableAmong(yield* entriesSince(yield* lineOf(ref.session), from));
      offers.set(ref.session.stream, offered);
      const name = nameOf({ ...ref, turn: entry.turns, until: undefined });
      const [own, offer] = [held.get(entry.id), offered.get(entry.id)];
      if (!offer) return yield* new NotFound({ message: `${name} holds no events to pick.` });
      const reverted = own && (own.standing === "reverted" || Object.keys(own.links).some((id) => trimmed.has(id)));
      if (reverted && (own.inPlace || offered === held)) {
        restores.set(entry.id, name);
        if (!own.inPlace) stillOut.add(name);
      } else if (own?.inPlace) unchanged.add(name);
      else picks.set(entry.id, { ...offer, name });
    }
  }

  const [picked, restored] = [Array.from(picks.values(), ({ name }) => name), [...restores.values()]];
  if (picks.size + restores.size > 0) {
    const links = Object.fromEntries([...picks.values()].flatMap((pick) => Object.entries(pick.links)));
    const parents = furtherParents(line, links);
    const entry = {
      ...(yield* placeAfter(entries.at(-1)?.entry, "pick", (yield* Digest).uuid(), parents)),
      kind: "pick",
      time: yield* Clock.currentTimeMillis,
      subject: `${picks.size > 0 ? "Pick" : "Restore"} ${listed([...picked, ...restored])}`,
      parts: [],
      picks: Array.from(picks.values(), (pick) => pick.picked),
      restores: [...restores.keys()],
    } as const;
    yield* appendEntries(endOf(line), [{ entry, links, contents: [] }]);
  }
  return { picked, restored, stillOut: [...stillOut], unchanged: [...unchanged] };
}, retryOnConflict);

export const cherryPick = Effect.fnUntraced(function* (
  texts: ReadonlyArray<string>,
  into: string,
): Effect.fn.Return<CherryPicked & { readonly target: SettledRef }, AgitError, Resolving> {
  const [target, ...refs] = yield* resolveAllSettled([into, ...texts]);
  const outcome = yield* inAgent(
    target.agent,
    Effect.tap(cherryPickInto(target, refs), projectSession(target.session.stream)),
  );
  return { ...outcome, target };
});
