import * as Effect from "effect/Effect";
import { type Answer, why } from "../../../core/links/why.ts";
import { IndexProgress } from "../../../core/links/work-index.ts";
import { whyJson, whyText } from "../../render/why.ts";
import { defineCommand } from "../../shell/command.ts";
import { optionalArgument, toggle } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { tellWhatGitDid } from "./notices.ts";

const hint = ({ commit, recorded, turns, reasoning, otherTurns }: Answer): string | undefined => {
  if (commit?.shallow)
    return "This shallow clone's history ends at that commit. `git fetch --unshallow` brings the rest.";
  if (turns.length + reasoning.length + otherTurns > 0) return undefined;
  return recorded
    ? "If an agent wrote it, `agit import` brings in sessions that are not recorded yet."
    : "Nothing has been recorded in this project yet. `agit import` brings in its sessions, old ones too.";
};

export const command = defineCommand({
  description: "Turns are found by the lines that they wrote. Where the evidence is thin, it names none.",
  params: {
    target: optionalArgument("commit|file:line", "A commit of your code, or a line of a file; by default HEAD"),
    full: toggle("full", "Show every turn, and all of each prompt and explanation"),
  },
  examples: [
    ["agit why src/cart.ts:42", "The turn that wrote this line"],
    ["agit why HEAD~2", "The turns and thoughts behind a commit"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ target = "HEAD", full }) {
    const output = yield* Output;
    const asking = Effect.provideService(why(target), IndexProgress, (done, total) =>
      output.progress({ label: "Indexing turns", done, total }),
    );
    const [answer] = yield* Effect.all([asking, tellWhatGitDid], { concurrency: 2 });
    yield* output.result(whyJson(answer), () => whyText(answer, full));
    const note = output.json ? undefined : hint(answer);
    if (note) yield* output.note(note);
  }),
});
