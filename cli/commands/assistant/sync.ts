import * as Effect from "effect/Effect";
import { layerConflicts } from "../../../adapters/conflicts/conflicts.ts";
import { layerIntegrator } from "../../../adapters/conflicts/integrator.ts";
import { layerComparison } from "../../../adapters/risk/comparison.ts";
import { type Sync, sync } from "../../../core/conflicts/sync.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { optionalArgument, toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { bold, dim, lines, type Text } from "../../terminal/text.ts";
import { layerAssistant } from "./services.ts";

const headline = ({ status, branch, base, method, behind, stashed, conflicts }: Sync): string => {
  const done = `${method === "rebase" ? `Rebased ${branch} on ${base}` : `Merged ${base} into ${branch}`}, with ${count(behind, "new commit")}.`;
  const where = conflicts.length > 0 ? ` on a conflict in ${conflicts.join(", ")}` : "";
  return {
    "up-to-date":
      branch === base
        ? `There is nothing to sync: ${branch} is the base itself, and follows no remote branch.\nTo catch up with another branch: agit sync BRANCH`
        : `${branch} is up to date with ${base}.`,
    declined: `${branch} was left as it is.`,
    "dry-run": `Would ${method} ${count(behind, "new commit")} from ${base}${where && `, and pause${where}`}.`,
    synced: `${done}${stashed ? " Your uncommitted changes are back." : ""}`,
    paused: `The ${method} is paused${where}.${stashed ? "\nYour uncommitted changes are stashed, and come back when it ends or is aborted." : ""}`,
    "stash-conflict": `${done}\nYour uncommitted changes conflict with it in ${conflicts.join(", ")}. The stash still has them.`,
  }[status];
};

const report = (outcome: Sync): Text =>
  lines([
    headline(outcome),
    ...(outcome.next.length > 0 ? ["To go on:", ...outcome.next.map((step) => ["  ", bold(step)])] : []),
    ...(outcome.undo ? [dim(`To go back: ${outcome.undo}`)] : []),
  ]);

export const command = defineCommand({
  description: "Uncommitted changes are stashed and restored. On a conflict it pauses, and exits 4.",
  params: {
    base: optionalArgument("base", "The branch to catch up with"),
    merge: toggle("merge", "Merge instead of rebasing"),
  },
  examples: [
    ["agit sync", "Fetch the base, and rebase on it"],
    ["agit sync develop --merge", "Fetch develop, and merge it"],
  ],
  dryRun: "honoured",
  run: Effect.fnUntraced(function* ({ base, merge }) {
    const [output, flags] = [yield* Output, yield* GlobalFlags];
    const outcome = yield* Effect.provide(sync({ base: base ?? flags.base, method: merge ? "merge" : "rebase" }), [
      layerComparison,
      layerConflicts,
      layerIntegrator,
      layerAssistant("sync", { readsCode: false }),
    ]);
    if (flags.dryRun && outcome.base !== outcome.branch)
      yield* output.note(`A dry run fetches nothing, so this is ${outcome.base} as it was last fetched.`);
    yield* output.result(outcome, () => report(outcome));
    if (outcome.status === "declined") yield* new QuietExit({ code: 1 });
    if (outcome.next.length > 0) yield* new QuietExit({ code: 4 });
  }),
});
