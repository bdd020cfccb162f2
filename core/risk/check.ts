import * as Effect from "effect/Effect";
import { abridged } from "../assistant/diff/changes.ts";
import { read } from "../assistant/gate.ts";
import { orchestrate } from "../assistant/orchestrator.ts";
import { section } from "../assistant/planner.ts";
import type { AssistantServices } from "../assistant/run.ts";
import type { Task } from "../assistant/task.ts";
import { unadvised } from "../assistant/unadvised.ts";
import { Checkout } from "../code/checkout.ts";
import { type AgitError, Precondition } from "../errors.ts";
import { Assessment, evaluateRisk } from "./evaluate.ts";
import type { Glance } from "./glance.ts";
import type { Comparison } from "./port.ts";
import { higherLevel, named, type Risk, scoreRisk } from "./score.ts";
import { type Hotspot, type Survey, survey } from "./survey.ts";

export interface Check extends Glance {
  readonly branch: string | undefined;
  /** Git's own line for each conflict. */
  readonly messages: ReadonlyArray<string>;
  readonly hotspots: ReadonlyArray<Hotspot>;
  readonly uncommitted: ReadonlyArray<string>;
  readonly advice: string | undefined;
}

const mostListed = 50;

const ownAdvice = ({ behind, trial, overlap, uncommitted }: Survey): string => {
  if (behind === 0) return "The base has nothing that this branch lacks.";
  const first = uncommitted.length > 0 ? `Commit your changes to ${named(uncommitted)} first. ` : "";
  if (trial?.conflicts.length) return `${first}Run \`agit sync\`, then \`agit resolve\` for ${named(trial.conflicts)}.`;
  return `${first}Run \`agit sync\`${overlap.length > 0 ? `, then test ${named(overlap)}` : ""}.`;
};

const list = (tag: string, lines: ReadonlyArray<string>): string =>
  section(tag, abridged(lines, mostListed).join("\n"));

/** The model gets paths and figures, and no file's content. */
const riskTask = (found: Survey, risk: Risk): Task<Assessment> => ({
  name: "risk_analysis",
  advice: "explain_risk",
  title: "Ask a model for advice on this merge",
  complex: risk.level === "high",
  paths: found.ours,
  instructions:
    "A developer is about to merge the base into their branch. From the measured facts, say how risky that is and what to do first. When in doubt, warn.",
  material: [
    `The branch is ${found.ahead} commits ahead and ${found.behind} behind. The measured risk is ${risk.level}.`,
    list(
      "reasons",
      risk.reasons.map(({ text }) => text),
    ),
    list("conflicts", found.trial?.messages ?? []),
    list("changed-by-both", found.overlap),
    list("changed-on-branch", found.ours),
    list("changed-on-base", found.theirs),
  ].join("\n\n"),
  answer: { name: "assess_risk", description: "Give the assessment.", input: Assessment },
  evaluate: (assessment) => evaluateRisk(found, risk, assessment),
  withoutModel: { level: risk.level, advice: ownAdvice(found) },
});

/** Predicts what merging the base will take. A model is asked only for `advise`, and can only raise the level. */
export const check = Effect.fn("Risk.check")(function* (options: {
  readonly base: string | undefined;
  readonly advise: boolean;
}): Effect.fn.Return<Check, AgitError, Checkout | Comparison | AssistantServices> {
  const checkout = yield* Checkout;
  const { head, branch, operation } = yield* checkout.state;
  if (head === undefined) {
    return yield* new Precondition({
      message: "This branch has no commit to check yet.",
      fix: "Commit something first.",
    });
  }
  if (operation === "rebase") {
    return yield* new Precondition({
      message: "Rebase in progress. HEAD holds only a part of the branch, so there is nothing to predict from.",
      fix: "Finish it with `agit resolve` and `git rebase --continue`, or run `git rebase --abort`.",
    });
  }
  const base = yield* checkout.base(options.base);
  const found = yield* read("git_diff", survey(base, "full"));
  const risk = scoreRisk(found);
  const assessing = orchestrate(riskTask(found, risk));
  const assessment = (yield* options.advise ? assessing : unadvised(assessing))?.answer;
  const { ahead, behind, trial, overlap, zones, hotspots, uncommitted } = found;
  return {
    branch,
    base: base.name,
    ahead,
    behind,
    conflicts: trial?.conflicts ?? [],
    messages: trial?.messages ?? [],
    overlap,
    zones,
    hotspots,
    uncommitted,
    risk: { ...risk, level: higherLevel(risk.level, assessment?.level ?? "low") },
    advice: assessment?.advice,
  };
});
