import * as Effect from "effect/Effect";
import { layerComparison } from "../../../adapters/risk/comparison.ts";
import { type Check, check } from "../../../core/risk/check.ts";
import { recentCommits } from "../../../core/risk/survey.ts";
import { distance, indented, overlapRows, riskLabel } from "../../render/standing.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { bold, dim, green, lines, red, type Text } from "../../terminal/text.ts";
import { layerAssistant } from "./services.ts";

const [mostOverlaps, mostHotspots] = [20, 5];

const part = (title: Text, rows: ReadonlyArray<Text>): Array<Text> => (rows.length > 0 ? ["", title, ...rows] : []);

const report = (found: Check): Text => {
  const { branch = "HEAD", conflicts, messages, hotspots, risk, advice } = found;
  if (branch === found.base)
    return `There is nothing to check: ${branch} is the base itself, and follows no remote branch.\nTo compare it with another branch: agit check --base BRANCH`;
  const verdict = conflicts.length > 0 ? `${count(conflicts.length, "file")} will conflict` : "The merge will stop";
  const kinds = messages
    .filter((message) => !message.startsWith("CONFLICT (content)"))
    .map((message) => ["  ", dim(message)]);
  return lines([
    [bold(branch), ` is ${distance(found)}`],
    ...(conflicts.length + messages.length === 0
      ? [green("No file will conflict.")]
      : part(bold(red(verdict)), [...indented(conflicts.map((path) => [path])), ...kinds])),
    ...part(bold("Overlap zones"), indented(overlapRows(found), mostOverlaps)),
    ...part(
      [bold("Hotspots"), dim(` (your files, in the base's last ${recentCommits} commits)`)],
      indented(
        hotspots.map(({ path, commits }) => [path, dim(count(commits, "commit"))]),
        mostHotspots,
      ),
    ),
    "",
    [bold("Risk: "), riskLabel(risk)],
    ...indented(risk.reasons.map(({ points, text }) => [`+${points}`, text])),
    ...(advice ? ["", advice] : []),
  ]);
};

export const command = defineCommand({
  description:
    "Makes a trial merge of the base as it was last fetched. Your files, index and history stay as they are.",
  params: {
    exitCode: toggle("exit-code", "Exit 1 if the merge will conflict"),
    advise: toggle("advise", "Also ask a model what to do about it"),
  },
  examples: [
    ["agit check", "See which files will conflict with the base"],
    ["agit check --base origin/release --exit-code", "Fail a script if merging that branch will conflict"],
  ],
  dryRun: "read-only",
  run: Effect.fnUntraced(function* ({ exitCode, advise }) {
    const { base } = yield* GlobalFlags;
    const found = yield* Effect.provide(check({ base, advise }), [
      layerComparison,
      layerAssistant("check", { readsCode: false }),
    ]);
    yield* (yield* Output).result(found, () => report(found));
    if (exitCode && found.conflicts.length + found.messages.length > 0) yield* new QuietExit({ code: 1 });
  }),
});
