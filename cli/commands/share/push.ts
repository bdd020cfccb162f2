import * as Argument from "effect/cli/Argument";
import * as Effect from "effect/Effect";
import { layerSharing } from "../../../adapters/share/index.ts";
import { findProjectAgent, inAgent } from "../../../core/agents/agents.ts";
import { InvalidInput, NotFound } from "../../../core/errors.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import { resolveRef } from "../../../core/refs/resolve.ts";
import { planPush, push, type Pushed } from "../../../core/share/push.ts";
import { chooseRemote, listRemotes, noRemote, shown } from "../../../core/share/remotes.ts";
import { leavingJson, planText, unseenText, withheldText } from "../../render/push.ts";
import { defineCommand } from "../../shell/command.ts";
import { QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { argument, toggle } from "../../shell/params.ts";
import { fold } from "../../terminal/fold.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { confirm } from "../../terminal/prompt.ts";
import { render } from "../../terminal/text.ts";
import { planCode } from "./push-code.ts";
import { recordGainsOrWarn } from "./record-gains.ts";
import { wholeSession } from "./whole-session.ts";

const forCode = "agit pushes context. For code, use `git push`.";

/** As with git, the first word may be a remote. */
const planFor = Effect.fnUntraced(function* (words: ReadonlyArray<string>, withCode: boolean) {
  yield* catchUpProject;
  const own = yield* findProjectAgent;
  const remotes = own === undefined ? [] : yield* inAgent(own, listRemotes);
  const name = words[0] === "origin" || remotes.some((remote) => remote.name === words[0]) ? words[0] : undefined;
  const named = words.slice(name === undefined ? 0 : 1);
  const refs = yield* Effect.forEach(
    named.filter((word) => word !== "main"),
    (word) =>
      Effect.catchTag(
        resolveRef(word),
        "NotFound",
        ({ message, fix }) => new NotFound({ message, fix: `${fix ?? "agit sessions"}\n${forCode}` }),
      ),
  );
  const agent = refs[0]?.agent ?? own;
  if (agent === undefined) return yield* noRemote();
  if (refs.some((ref) => ref.agent !== agent)) {
    return yield* new InvalidInput({
      message: "These sessions belong to several agents.",
      fix: "Push each agent's apart.",
    });
  }
  const sessions = named.length > 0 ? yield* Effect.forEach(refs, wholeSession) : undefined;
  const remote = yield* inAgent(agent, chooseRemote(name));
  yield* recordGainsOrWarn(agent, sessions);
  // The code comes first, since a secret that is found there may be in the turns too.
  const code = withCode ? yield* inAgent(agent, planCode(remote, sessions)) : undefined;
  return { agent, chose: sessions !== undefined, code, plan: yield* inAgent(agent, planPush(remote, sessions)) };
});

export const command = defineCommand({
  description:
    "It sends context, and code only with --code, with every known secret masked, and never forces. It asks first if the remote has not seen one of the sessions.",
  params: {
    words: argument("ref", "Sessions to push, after a remote's name if there are several; by default all").pipe(
      Argument.variadic(),
    ),
    withCode: toggle("code", "Also send the turns' code snapshots, masked"),
  },
  examples: [
    ["agit push", "Push every session that is not private"],
    ["agit push exp", "Push one session, with the history that it rests on"],
    ["agit push exp --code", "With the code of each turn, so that others can rewind"],
    ["agit push --dry-run", "Show what would leave"],
  ],
  dryRun: "honoured",
  run: Effect.fnUntraced(function* ({ words, withCode }) {
    const [output, { dryRun, verbose }] = [yield* Output, yield* GlobalFlags];
    const { agent, chose, code, plan } = yield* planFor(words, withCode);
    const remote = shown(plan.remote);
    if (plan.leaving.length > 0 || plan.main?.commits)
      yield* output.note(planText(plan, output.columns, verbose || dryRun));
    if (code) yield* output.note(code.text);
    const unseen = unseenText(plan, code?.json.snapshots ?? 0);
    if (!dryRun && unseen && !(yield* confirm(`Push ${unseen} that ${remote.name} has not seen?`))) {
      yield* output.note("Nothing was pushed. `agit push REF` chooses, and `agit private REF` keeps one at home.");
      return yield* new QuietExit({ code: 1 });
    }
    const { tips, withheld: stayed }: Pushed = dryRun
      ? { tips: new Map(), withheld: plan.withheld }
      : yield* inAgent(agent, push(plan));
    const sent = code && !dryRun ? yield* inAgent(agent, code.send(stayed)) : 0;
    const withheld = stayed.filter(({ reason }) => chose || reason !== "behind");
    const pushed = Array.from(tips, ([branch, commit]) => ({ branch, commit }));
    // What rests on a private session is expected to stay, unless it was asked for.
    const failed = withheld.filter(({ reason }) => chose || reason !== "private");
    const error = failed[0] && {
      code: failed.some(({ reason }) => reason === "rejected") ? 1 : 4,
      message: render(withheldText(failed[0], remote.name), false),
    };
    const leaving = plan.leaving.map(leavingJson);
    const idle =
      dryRun || withheld.length > 0 ? "Nothing was pushed" : `There is no new context to push to ${remote.name}`;
    yield* output.result(
      { agent, remote, dryRun, leaving, pushed, withheld, code: code && { ...code.json, sent }, error },
      [
        pushed.length > 0 ? `Pushed ${count(pushed.length, "branch", "branches")} of context to ${remote.name}` : idle,
        sent > 0 ? `\nPushed ${count(sent, "code snapshot")} to ${remote.name}` : "",
      ],
    );
    if (words.includes("main")) yield* output.note(`Here main holds the agent's shared files. ${forCode}`);
    const { listed, more } = fold(withheld, verbose);
    yield* Effect.forEach(listed, (each) => output.warn(withheldText(each, remote.name)));
    yield* Effect.forEach(more, output.note);
    if (error) return yield* new QuietExit(error);
  }, Effect.provide(layerSharing)),
});
