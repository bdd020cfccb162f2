import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { findProjectAgent } from "../../../core/agents/agents.ts";
import { Home } from "../../../core/agents/home.ts";
import { checkAgent, type Report } from "../../../core/doctor/doctor.ts";
import { type Finding, unreadableStore } from "../../../core/doctor/finding.ts";
import { checkPermissions, hookStates } from "../../../core/doctor/machine.ts";
import { type Mended, repair } from "../../../core/doctor/repair.ts";
import { InvalidInput } from "../../../core/errors.ts";
import { hooksText, mendedText, reportText, uncheckedText } from "../../render/doctor.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { green, lines, red, type Text } from "../../terminal/text.ts";
import { agentFlag, withKeptAgent } from "./services.ts";

const examine = Effect.fnUntraced(function* (agent: string, mends: boolean) {
  const exposed = yield* checkPermissions;
  const repaired = mends ? yield* repair : undefined;
  const checked = repaired?.after ?? (yield* checkAgent);
  const report: Report = { ...checked, findings: [...checked.findings, ...(yield* checkPermissions)] };
  const mended: ReadonlyArray<Mended> = repaired?.mended ?? [];
  return { agent, ...report, found: repaired && [...repaired.before.findings, ...exposed], mended };
});

const verdict = (faults: number, found: number, mends: boolean, agents: number): Text => {
  if (faults > 0) return red(`${count(faults, "fault")} ${mends ? "could not be mended" : "found"}.`);
  if (found > 0) return green(`Mended ${count(found, "fault")}.`);
  return green(agents > 0 ? "No faults." : "Nothing has been recorded yet.");
};

export const command = defineCommand({
  description: "It exits 1 on a fault. A repair moves damaged data aside and deletes none.",
  params: {
    repair: toggle("repair", "Rebuild projections from the log, and a damaged log from git"),
    agent: agentFlag,
    all: toggle("all", "Every agent on this machine"),
  },
  examples: [
    ["agit doctor", "Check this project's agent"],
    ["agit doctor --repair", "Mend what it finds"],
    ["agit doctor --all --json", "Audit every agent"],
  ],
  dryRun: "honoured",
  run: Effect.fnUntraced(function* ({ repair: asked, agent, all }) {
    const [output, { dryRun, verbose }] = [yield* Output, yield* GlobalFlags];
    if (all && agent !== undefined) return yield* new InvalidInput({ message: "Give --all or --agent, not both." });
    const one = all ? undefined : (agent ?? (yield* findProjectAgent));
    const names = one === undefined ? yield* (yield* Home).agents : [one];
    const mends = asked && !dryRun;
    const agents: Array<Effect.Success<ReturnType<typeof examine>>> = [];
    const unchecked: Array<Finding & { readonly agent: string }> = [];
    for (const name of names) {
      const outcome = yield* Effect.result(withKeptAgent(name, examine(name, mends)));
      if (Result.isSuccess(outcome)) agents.push(outcome.success);
      else if (one !== undefined) return yield* outcome.failure;
      // One agent that cannot be opened must not hide the state of the others.
      else unchecked.push({ agent: name, ...unreadableStore(outcome.failure) });
    }
    const hooks = yield* hookStates;
    const findings = [
      ...agents.flatMap((each) => each.findings.map((finding) => ({ agent: each.agent, ...finding }))),
      ...unchecked,
    ];
    const found = agents.flatMap((each) => each.found ?? []).length;
    yield* output.result({ ok: findings.length === 0, findings, agents, hooks }, () =>
      lines([
        ...agents.flatMap((each) => [...each.mended.map(mendedText), reportText(each.agent, each, verbose)]),
        ...unchecked.map((finding) => uncheckedText(finding.agent, finding)),
        hooksText(hooks),
        verdict(findings.length, found, mends, agents.length),
      ]),
    );
    if (findings.length > 0) return yield* new QuietExit({ code: 1 });
  }),
});
