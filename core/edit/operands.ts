import * as Effect from "effect/Effect";
import { type AgitError, InvalidInput, NotFound } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import type { Resolved } from "../refs/resolve.ts";
import { formatRef } from "../refs/syntax.ts";
import { mergeSummaryPath } from "../sessions/entry.ts";
import { entriesOf } from "../sessions/line.ts";
import { type StoredEntry, tags } from "../sessions/stored-entry.ts";

type Step<A> = Effect.fn.Return<A, AgitError, EventStore>;

/** A ref as edits report it: with its session named and its turns counted from the start. */
export const nameOf = (ref: Resolved): string => formatRef({ ...ref, agent: undefined });

/** The entries that open the turns of a turn, range or event. No other turn's header is read. */
export const openingsOf = Effect.fnUntraced(function* (ref: Resolved): Step<Array<StoredEntry>> {
  const { line, branch, turn, until } = ref;
  if (turn === undefined) {
    return yield* new InvalidInput({
      message: `${branch} is a whole session. Name its turns, as in ${branch}#-1 or ${branch}#2..#4.`,
      fix: `agit log ${branch}`,
    });
  }
  return yield* entriesOf(line, { tag: tags.kind("turn"), last: (until ?? turn) - turn + 1 });
});

/** The merge whose summary a ref with a path names. */
export const mergeAt = Effect.fnUntraced(function* (ref: Resolved): Step<StoredEntry> {
  const merges = yield* entriesOf(ref.line, { tag: tags.kind("merge") });
  const merge = merges.find(({ entry }) => mergeSummaryPath(entry) === ref.path);
  if (merge) return merge;
  return yield* new NotFound({
    message: `${nameOf(ref)} is not a merge's summary, and no other file is part of the VIEW.`,
    fix: `agit view ${ref.branch}`,
  });
});

/** An edit is made in one session, from turns that the same log holds. */
export const checkOperands = (target: Resolved, refs: ReadonlyArray<Resolved>): Effect.Effect<void, InvalidInput> => {
  const foreign = refs.find(({ agent }) => agent !== target.agent);
  if (foreign) {
    const message = `${formatRef(foreign)} is not in ${target.agent}, and turns move only between the sessions of one agent.`;
    const fix = `To go on from it in its own agent: agit fork ${formatRef({ agent: foreign.agent, branch: foreign.branch })} -b NAME`;
    return Effect.fail(new InvalidInput({ message, fix }));
  }
  if ((target.turn ?? target.path) === undefined) return Effect.void;
  const message = `An edit goes at the end of a session, and ${nameOf(target)} is a place inside one.`;
  return Effect.fail(new InvalidInput({ message, fix: `Use ${target.branch}.` }));
};

/** `exp#2, exp#4..#6`, or the first few of many. */
export const listed = (names: ReadonlyArray<string>): string =>
  names.length > 4 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", ");
