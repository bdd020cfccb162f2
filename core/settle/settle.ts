import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import { retryOnConflict } from "../log/codec.ts";
import type { NativeSession } from "../runtime/runtime.ts";
import { sessionsBoundTo } from "../sessions/directory.ts";
import { lastEntry, lineOf } from "../sessions/line.ts";
import { clientNamed } from "../sessions/records.ts";
import type { Session } from "../sessions/session.ts";
import { openSource } from "./blocks.ts";
import { type Settling, startBooking } from "./booking.ts";
import { rejoin } from "./rejoin.ts";
import { settleSideFiles } from "./side-files.ts";
import { type Plan, planSettlement } from "./target.ts";
import { type FlawAt, settleTranscript, type TranscriptOutcome } from "./transcript.ts";

/** A transcript that has been still for this long is taken to be finished. */
export const idleAfter = 10 * 60 * 1000;

export interface SettleOptions {
  /** The client says that the session is over. */
  readonly sessionEnded?: boolean | undefined;
  /** The last turn is over once this reply is on disk. */
  readonly reply?: string | undefined;
  /** Book trailing bookkeeping now, where it would otherwise ride with the next turn. */
  readonly tidy?: boolean | undefined;
  /** Save a transcript that fails the proof of continuation as a new branch. */
  readonly fork?: boolean | undefined;
  /** The name for its session, if that is new. */
  readonly name?: string | undefined;
}

export interface Settlement extends Omit<TranscriptOutcome, "flaws"> {
  /** Undefined while nothing of the client's session has been booked. */
  readonly session: Session | undefined;
  /** The session has ended or gone idle, so nothing was held back. */
  readonly final: boolean;
  readonly newEntries: number;
  readonly newTurns: number;
  readonly totalTurns: number;
  /** Damaged lines among the new bytes. They are kept. */
  readonly flaws: ReadonlyArray<FlawAt>;
  readonly left: Plan["leaves"];
  /** It was forgotten, or is a client's copy of a session that was, so nothing of it is booked. */
  readonly forgotten?: boolean;
}

const nothingBooked: Settlement = {
  session: undefined,
  newEntries: 0,
  newTurns: 0,
  totalTurns: 0,
  held: undefined,
  final: true,
  sawReply: true,
  flaws: [],
  left: undefined,
};

const attempt = Effect.fnUntraced(
  function* (native: NativeSession, options: SettleOptions) {
    const parse = yield* (yield* clientNamed(native.runtime)).parser;
    const sources = yield* Effect.forEach(native.transcripts, openSource);
    const { name, fork = false, reply, tidy = false, sessionEnded = false } = options;
    const arrival = { native, sources, parse, name, fork };
    const { bound, ahead } = yield* rejoin(arrival);
    if (ahead) {
      const totalTurns = (yield* lastEntry(yield* lineOf(ahead)))?.entry.turns ?? 0;
      return { ...nothingBooked, session: ahead, totalTurns };
    }
    const plan = yield* planSettlement(arrival, bound);
    if (!plan) return { ...nothingBooked, forgotten: true };
    const modifiedAt = Math.floor(Math.max(0, ...sources.map((source) => source.modifiedAt)));
    const final = sessionEnded || (yield* Clock.currentTimeMillis) - modifiedAt >= idleAfter;
    const booking = startBooking(plan.target, { runtime: native.runtime, id: native.nativeId }, modifiedAt, !final);

    const outcomes: Array<TranscriptOutcome> = [];
    for (const continuation of plan.continuations) {
      // A segment that has a successor takes no more turns.
      const closing = { final: final || continuation.source !== sources.at(-1), tidy, reply };
      outcomes.push(yield* settleTranscript(booking, continuation, parse, closing));
    }
    const held = outcomes.at(-1)?.held;
    if (booking.entries > 0 || (booking.session && (final || (tidy && held !== "turn")))) {
      yield* settleSideFiles(booking, native, final);
    }
    yield* booking.flush();
    return {
      session: booking.session,
      newEntries: booking.entries,
      newTurns: booking.turns,
      totalTurns: booking.head?.turns ?? 0,
      held,
      final,
      sawReply: outcomes.some(({ sawReply }) => sawReply),
      flaws: outcomes.flatMap(({ flaws }) => flaws),
      left: booking.entries > 0 ? plan.leaves : undefined,
    } satisfies Settlement;
  },
  Effect.scoped,
  retryOnConflict,
);

/**
 * Books whatever a client's session has gained. It may run at any time and any number of times, also side by side:
 * the transcript is the evidence, and the turns come out the same.
 */
export const settle = Effect.fnUntraced(function* (
  native: NativeSession,
  options: SettleOptions = {},
): Effect.fn.Return<Settlement, AgitError, Settling> {
  const source = native.forkOf?.source;
  // A fork can only be placed in a history that is there. If that cannot be settled, the fork's own turns still are.
  if (source && (yield* sessionsBoundTo(native.nativeId, native.runtime)).length === 0) {
    yield* Effect.ignore(settle(source));
  }
  return yield* attempt(native, options);
});
