import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { layerSnapshots } from "../../../adapters/snapshots/index.ts";
import { findProjectAgent, inAgent } from "../../../core/agents/agents.ts";
import { Checkout } from "../../../core/code/checkout.ts";
import { resolveSettled } from "../../../core/edit/prepare.ts";
import { InvalidInput } from "../../../core/errors.ts";
import { refuseForeign, restore, undoCommand } from "../../../core/snapshots/restore.ts";
import { findUndo, forkRewound, planRewind, planUndo, type Rewind } from "../../../core/snapshots/rewind.ts";
import { typedRef } from "../../render/edit.ts";
import { changeText, restorationJson, warnOfLeft } from "../../render/restore.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { optionalArgument, optionalFlag, toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { confirm } from "../../terminal/prompt.ts";
import { cyan, dim, lines } from "../../terminal/text.ts";

/** Shows the plan, and tells whether to go on. */
const agreed = Effect.fnUntraced(function* (plan: Rewind, force: boolean) {
  const [output, { dryRun }] = [yield* Output, yield* GlobalFlags];
  const { name, root, changes, left, formerHead } = plan;
  if (changes.length > 0)
    yield* output.note(lines([["Back to ", cyan(name), dim(` in ${root}`)], ...changes.map(changeText)]));
  yield* warnOfLeft("Left alone", left);
  if (formerHead)
    yield* output.note(
      `HEAD was ${formerHead.slice(0, 12)} then. Only the files go back: HEAD and the index stay as they are now.`,
    );
  if (dryRun) {
    yield* output.result({ dryRun, ...restorationJson(plan) }, `${count(changes.length, "file")} would change`);
    return false;
  }
  if (!force) yield* refuseForeign(plan);
  if (changes.length === 0 || (yield* confirm(`Change ${count(changes.length, "file")}?`))) return true;
  yield* output.note("Nothing was changed.");
  return yield* new QuietExit({ code: 1 });
});

const carryOut = Effect.fnUntraced(function* (agent: string, plan: Rewind, fork?: string) {
  const output = yield* Output;
  const id = yield* inAgent(agent, restore(plan, plan.snapshot));
  const [undo, typed] = [id && undoCommand(id), fork && (yield* typedRef(agent, fork))];
  yield* output.result(
    { ref: fork && `${agent}@${fork}`, undo: undo ?? null, ...restorationJson(plan) },
    lines([
      id ? `Restored ${count(plan.changes.length, "file")} to ${plan.name}` : `No file had to change for ${plan.name}`,
      ...(typed ? [["To go on from there: ", cyan(`agit resume ${typed}`)]] : []),
      ...(undo ? [["To undo: ", cyan(undo)]] : []),
    ]),
  );
});

const rewind = Effect.fnUntraced(function* (text: string, branch: string | undefined, force: boolean) {
  const { root } = yield* (yield* Checkout).state;
  const ref = yield* resolveSettled(text);
  const plan = yield* inAgent(ref.agent, planRewind(ref, root, force));
  if (ref.inFlight)
    yield* (yield* Output).warn(`The last turn of ${ref.branch} has not ended, so a client may still be at work.`);
  if (!(yield* agreed(plan, force))) return;
  // The fork comes first, so that a name that is refused costs no file.
  const fork = yield* inAgent(ref.agent, forkRewound(ref, plan.snapshot, branch));
  yield* carryOut(ref.agent, plan, fork.name);
});

const undoRewind = Effect.fnUntraced(function* (id: string, force: boolean) {
  const { agent, before } = yield* findUndo(id, yield* findProjectAgent);
  const plan = yield* inAgent(agent, planUndo(before, force));
  if (yield* agreed(plan, force)) yield* carryOut(agent, plan);
});

export const command = defineCommand({
  description:
    "It restores the files that later turns changed, by tool or by shell, and forks the session at that turn. It shows them and asks first, saves the present, and never touches the index, HEAD or ignored files.",
  params: {
    ref: optionalArgument("ref", "The turn whose end to go back to"),
    branch: optionalFlag("branch", "NAME", "The fork's name").pipe(Flag.withAlias("b")),
    force: toggle("force", "Also overwrite edits that somebody else made, and write masked files"),
    undo: optionalFlag("undo", "ID", "Bring back the files as they were before a rewind"),
  },
  examples: [
    ["agit rewind exp#7", "Go back to just after turn 7, in code and conversation"],
    ["agit rewind @#-2", "Take back the last turn"],
    ["agit rewind exp#7 --dry-run", "Only show the files that would change"],
  ],
  dryRun: "honoured",
  run: Effect.fnUntraced(function* ({ ref, branch, force, undo }) {
    if (undo !== undefined && (ref ?? branch) === undefined) return yield* undoRewind(undo, force);
    if (ref !== undefined && undo === undefined) return yield* rewind(ref, branch, force);
    return yield* new InvalidInput({
      message: "rewind takes a turn, or else --undo ID alone.",
      fix: "`agit log @` lists the turns, and `agit rewind @#-2` takes back the last.",
    });
  }, Effect.provide(layerSnapshots)),
});
