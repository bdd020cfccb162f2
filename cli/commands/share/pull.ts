import * as Effect from "effect/Effect";
import { layerSharing } from "../../../adapters/share/index.ts";
import { findProjectAgent, inAgent } from "../../../core/agents/agents.ts";
import { InvalidInput } from "../../../core/errors.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import { pull } from "../../../core/share/pull.ts";
import { chooseRemote, noRemote } from "../../../core/share/remotes.ts";
import { defineCommand } from "../../shell/command.ts";
import { optionalArgument, optionalFlag } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { recordGainsOrWarn } from "./record-gains.ts";
import { reportPull } from "./report-pull.ts";

export const command = defineCommand({
  description:
    "It takes context, never code. When both sides of a session moved it keeps both, prints the merge to run, and exits 4.",
  params: {
    name: optionalArgument("remote", "By default origin, or the only one"),
    branch: optionalArgument("branch", "Refused: a pull takes every session"),
    other: optionalFlag("agent", "OWNER/NAME", "Pull into this agent, and not the project's"),
  },
  examples: [["agit pull", "Get your teammates' sessions, reasoning and shared files"]],
  run: Effect.fnUntraced(function* ({ name, branch, other }) {
    if (branch !== undefined) {
      return yield* new InvalidInput({
        message: "agit pulls context, and always all of it, so it takes no branch.",
        fix: "Run `agit pull`. For code, use `git pull`.",
      });
    }
    const output = yield* Output;
    yield* catchUpProject;
    const agent = other ?? (yield* findProjectAgent);
    if (agent === undefined) return yield* noRemote();
    const remote = yield* inAgent(agent, chooseRemote(name));
    yield* recordGainsOrWarn(agent);
    const pulled = yield* inAgent(
      agent,
      pull(remote, { onProgress: (done, total) => output.progress({ label: "Pulling", done, total }) }),
    );
    yield* reportPull(pulled, remote, { json: { agent } });
  }, Effect.provide(layerSharing)),
});
