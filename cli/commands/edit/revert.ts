import * as Argument from "effect/cli/Argument";
import * as Effect from "effect/Effect";
import { revert } from "../../../core/edit/revert.ts";
import { noteInFlight, noteNewView, typedRef } from "../../render/edit.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, optionalFlag } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { cyan, lines } from "../../terminal/text.ts";

export const command = defineCommand({
  description: "It changes context, not code. The log keeps everything, and `cherry-pick` brings a turn back.",
  params: {
    refs: Argument.atLeast(argument("ref", "A turn, range, event or merge summary, as `view` names it"), 1),
    within: optionalFlag("in", "SESSION", "The session to edit, for turns that it took from another"),
  },
  examples: [
    ["agit revert @#-1", "Drop the latest turn"],
    ["agit revert exp#4..#9 exp#12.3", "Drop a dead end, and one call with its result"],
    ["agit revert alt#5 --in exp", "Drop a turn that exp picked from alt"],
  ],
  run: Effect.fnUntraced(function* ({ refs, within }) {
    const output = yield* Output;
    const { target, ...outcome } = yield* revert(refs, within);
    const { reverted, unchanged, summarized } = outcome;
    const typed = yield* typedRef(target.agent, target.branch);
    yield* output.result(
      { ref: `${target.agent}@${target.branch}`, ...outcome },
      lines([
        ...reverted.map((name) => ["Reverted ", cyan(name), " in ", cyan(typed)]),
        ...unchanged.map((name) => [cyan(name), " is already reverted in ", cyan(typed)]),
      ]),
    );
    for (const name of summarized) {
      yield* output.warn(`${name} lies before a compaction, so the summary may still mention it.`);
    }
    yield* noteInFlight(target);
    if (reverted.length > 0) yield* noteNewView(typed);
  }),
});
