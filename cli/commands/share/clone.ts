import * as Effect from "effect/Effect";
import { layerSharing } from "../../../adapters/share/index.ts";
import { currentProject } from "../../../core/agents/agents.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import { Runtime } from "../../../core/runtime/runtime.ts";
import { clone } from "../../../core/share/clone.ts";
import { noteIfUnhooked } from "../../render/hooks.ts";
import { rebindingNote } from "../../render/rebinding.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, optionalArgument, toggle } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { bold } from "../../terminal/text.ts";
import { reportPull } from "./report-pull.ts";

export const command = defineCommand({
  description: "What was recorded in this project comes along, and stays on this machine until you push it.",
  params: {
    url: argument("url", "Any URL or path that git takes"),
    agent: optionalArgument("agent", "owner/name; by default from the URL"),
    apart: toggle("no-bind", "Only get it, to read as owner/name@session; this project keeps its agent"),
  },
  examples: [
    ["agit clone git@github.com:acme/shop-agent.git", "Join your team's agent"],
    ["agit clone https://github.com/bob/notes.git --no-bind", "Then: agit view bob/notes@exp"],
  ],
  run: Effect.fnUntraced(function* ({ url, agent, apart }) {
    const output = yield* Output;
    yield* catchUpProject;
    const project = apart ? undefined : yield* currentProject;
    const cloned = yield* clone(url, {
      agent,
      project,
      onProgress: (done, total) => output.progress({ label: "Cloning", done, total }),
    });
    if (cloned.previous) yield* output.note(rebindingNote(cloned.previous));
    yield* reportPull(cloned, cloned.remote, {
      json: { agent: cloned.agent, project: project?.root, previous: cloned.previous },
      heading: ["Cloned ", bold(cloned.agent), project ? `, which ${project.root} records into` : ""],
    });
    if (project) yield* noteIfUnhooked((yield* Runtime).clients);
  }, Effect.provide(layerSharing)),
});
