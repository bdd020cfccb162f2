import * as Effect from "effect/Effect";
import { layerAuditLog } from "../../../adapters/assistant/audit-log.ts";
import { rootGit } from "../../../adapters/code/git.ts";
import { agitHome } from "../../../adapters/home.ts";
import { layerModel } from "../../../adapters/models/index.ts";
import { inAgent } from "../../../core/agents/agents.ts";
import { Agent } from "../../../core/agents/home.ts";
import { Checkout } from "../../../core/code/checkout.ts";
import { type Failure, InvalidInput, NotFound, Precondition } from "../../../core/errors.ts";
import { manualCommand, mergeByAgent } from "../../../core/merge/agent.ts";
import { beginMerge, chooseMerge, findMergingAgent, inMerge, type MergePair } from "../../../core/merge/begin.ts";
import { abortMerge, continueMerge, type Merged, mergeStatus, refreshMerge } from "../../../core/merge/transaction.ts";
import { resolveRef } from "../../../core/refs/resolve.ts";
import { noteNewView, typedRef } from "../../render/edit.ts";
import { mergedText, statusText } from "../../render/merge.ts";
import { defineCommand } from "../../shell/command.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { optionalArgument, optionalFlag, toggle } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { cyan, dim } from "../../terminal/text.ts";
import { steps } from "./merge-steps.ts";

const actions = ["status", "continue", "abort", "refresh"] as const;
type Action = (typeof actions)[number];

const showStatus = Effect.gen(function* () {
  const [output, status] = [yield* Output, yield* mergeStatus];
  yield* output.result(status, () => statusText(status, output.columns));
});

const showMerged = Effect.fnUntraced(function* (merged: Merged) {
  const output = yield* Output;
  yield* output.result(merged, mergedText(merged));
  yield* noteNewView(yield* typedRef((yield* Agent).name, merged.target));
});

const showNothing = ({ source, target }: MergePair): Effect.Effect<void, Failure, Output> =>
  Output.use((output) =>
    output.result({ source: source.branch, target: target.branch, commit: null }, [
      "Nothing to merge: ",
      cyan(target.branch),
      " has all of ",
      cyan(source.branch),
    ]),
  );

const act = Effect.fnUntraced(function* (action: Action) {
  const output = yield* Output;
  const code = yield* Effect.orElseSucceed((yield* Checkout).state, () => undefined);
  if (code?.operation === "merge" && action !== "refresh") {
    const forCode = action === "status" ? "git status" : `git merge --${action}`;
    if ((yield* findMergingAgent) === undefined) {
      const message = "agit merges context, and no such merge is in progress. A git merge of your code is.";
      return yield* new Precondition({ message, fix: forCode });
    }
    yield* output.note(`This is the merge of context. For the git merge of your code: ${forCode}`);
  }
  if (action === "continue") return yield* inMerge(Effect.flatMap(continueMerge, showMerged));
  if (action === "status") return yield* inMerge(showStatus);
  if (action === "refresh") return yield* inMerge(Effect.andThen(refreshMerge, showStatus));
  const { source, target } = yield* inMerge(abortMerge);
  return yield* output.result({ source, target, aborted: true }, [
    "Aborted the merge of ",
    cyan(source),
    " into ",
    cyan(target),
  ]);
});

/** A source that is no session but a branch of the code was meant for git. */
const pointToGit = Effect.fnUntraced(function* (source: string | undefined, error: NotFound | InvalidInput) {
  if (source === undefined || /[@#]/.test(source)) return yield* error;
  const revision = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${source}^{commit}`];
  const isCode = yield* Effect.isSuccess((yield* rootGit).run(revision));
  if (!isCode || (yield* Effect.isSuccess(resolveRef(source)))) return yield* error;
  return yield* new NotFound({
    message: `agit merges context, and ${source} is no session. It names a commit of your code.`,
    fix: `git merge ${source}`,
  });
});

const begin = Effect.fnUntraced(function* (pair: MergePair, manual: boolean) {
  const output = yield* Output;
  if (manual) return yield* (yield* beginMerge(pair, false)) ? showStatus : showNothing(pair);
  if ((yield* GlobalFlags).noAi) {
    return yield* new InvalidInput({ message: "With --no-ai there is no merge agent.", fix: manualCommand(pair) });
  }
  const merged = yield* mergeByAgent(pair, ({ name, input }) =>
    output.note(dim(`merge agent: ${name} ${name === "summary" ? "" : JSON.stringify(input).slice(0, 100)}`)),
  ).pipe(Effect.provide([layerModel, layerAuditLog(agitHome())]));
  return yield* merged ? showMerged(merged) : showNothing(pair);
});

export const command = defineCommand({
  description:
    "It merges context, not code. A model reads both sessions, picks turns and writes a summary; with --manual, you do.",
  params: {
    source: optionalArgument("source", "A session, or one of its turns; by default the fork that a diverged pull made"),
    into: optionalFlag("into", "REF", "The session that gains the merge; by default @"),
    manual: toggle("manual", "Pick the turns and write the summary yourself"),
    status: toggle("status", "Show the merge in progress, and the turns there are to pick"),
    continue: toggle("continue", "Check the draft and commit it"),
    abort: toggle("abort", "Discard the draft"),
    refresh: toggle("refresh", "Move the draft onto what both sessions hold now"),
  },
  examples: [
    ["agit merge exp", "Let the merge agent bring exp's findings into @"],
    ["agit merge exp --into work --manual", "Begin a merge by hand"],
    ["agit merge --continue", "End it, after `merge pick` and `merge summary`"],
  ],
  subcommands: steps,
  run: Effect.fnUntraced(function* (input) {
    const { source, into, manual } = input;
    const [action, another] = actions.filter((each) => input[each]);
    if (action && (another || (source ?? into) !== undefined)) {
      return yield* new InvalidInput({ message: `--${action} stands alone: it acts on the merge in progress.` });
    }
    if (action) return yield* act(action);
    const pair = yield* Effect.catchTag(chooseMerge({ source, into }), ["NotFound", "InvalidInput"], (error) =>
      pointToGit(source, error),
    );
    return yield* inAgent(pair.target.agent, begin(pair, manual));
  }),
});
