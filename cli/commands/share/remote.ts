import * as Effect from "effect/Effect";
import { layerTransport } from "../../../adapters/share/transport.ts";
import { findProjectAgent, inAgent, inProjectAgent } from "../../../core/agents/agents.ts";
import { agentOf } from "../../../core/refs/resolve.ts";
import { addRemote, listRemotes, removeRemote, shown } from "../../../core/share/remotes.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { table } from "../../terminal/table.ts";
import { bold, lines } from "../../terminal/text.ts";

const add = defineCommand({
  description: "Name a git repository to share this project's agent through",
  params: { name: argument("name", "Usually origin"), url: argument("url", "Any URL or path that git takes") },
  examples: [["agit remote add origin git@github.com:acme/shop-agent.git", "Share through an empty repository"]],
  run: Effect.fnUntraced(function* ({ name, url }) {
    const output = yield* Output;
    const remote = shown(yield* Effect.provide(inProjectAgent(addRemote(name, url)), layerTransport));
    yield* output.result(remote, [bold(remote.name), " is ", remote.url]);
    yield* output.note("Nothing leaves until you run `agit push`.");
  }),
});

const remove = defineCommand({
  description: "Stop using a remote. What it holds stays there",
  params: { name: argument("name", "The remote") },
  examples: [["agit remote remove origin", "Forget where origin is"]],
  run: Effect.fnUntraced(function* ({ name }) {
    yield* inAgent(yield* agentOf({}), removeRemote(name));
    yield* (yield* Output).result({ removed: name }, ["Removed ", bold(name)]);
  }),
});

export const command = defineCommand({
  params: {},
  examples: [["agit remote", "List the remotes"]],
  dryRun: "read-only",
  subcommands: { add, remove },
  run: Effect.fnUntraced(function* () {
    const output = yield* Output;
    const agent = yield* findProjectAgent;
    const remotes = agent === undefined ? [] : (yield* inAgent(agent, listRemotes)).map(shown);
    yield* output.result(remotes, lines(table(remotes.map(({ name, url }) => [bold(name), url]))));
    if (remotes.length === 0) yield* output.note("There is no remote. `agit remote add origin URL` adds one.");
  }),
});
