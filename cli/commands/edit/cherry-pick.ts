import * as Argument from "effect/cli/Argument";
import * as Effect from "effect/Effect";
import { cherryPick } from "../../../core/edit/cherry-pick.ts";
import { noteInFlight, noteNewView, typedRef } from "../../render/edit.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, optionalFlag } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { cyan, lines } from "../../terminal/text.ts";

export const command = defineCommand({
  description: "It changes context, not code. Turns go at the end of the VIEW; reverted ones return to their place.",
  params: {
    refs: Argument.atLeast(argument("ref", "A turn or a range"), 1),
    into: optionalFlag("into", "REF", "The session to edit; by default @"),
  },
  examples: [
    ["agit cherry-pick alt#5..#6 --into exp", "Bring two turns of a fork back"],
    ["agit cherry-pick @#4", "Undo the revert of turn 4"],
  ],
  run: Effect.fnUntraced(function* ({ refs, into = "@" }) {
    const output = yield* Output;
    const { target, ...outcome } = yield* cherryPick(refs, into);
    const { picked, restored, stillOut, unchanged } = outcome;
    const typed = yield* typedRef(target.agent, target.branch);
    yield* output.result(
      { ref: `${target.agent}@${target.branch}`, ...outcome },
      lines([
        ...picked.map((name) => ["Picked ", cyan(name), " into ", cyan(typed)]),
        ...restored.map((name) => ["Restored ", cyan(name), " in ", cyan(typed)]),
        ...unchanged.map((name) => [cyan(name), " is already in the VIEW of ", cyan(typed)]),
      ]),
    );
    for (const name of stillOut) {
      yield* output.note(`The client has compacted or rewound ${name}. Pick it again to add it at the end.`);
    }
    yield* noteInFlight(target);
    if (picked.length + restored.length > 0) yield* noteNewView(typed);
  }),
});
