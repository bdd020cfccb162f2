import * as Effect from "effect/Effect";
import {
  asSegment,
  checkAgentName,
  createAgent,
  defaultOwner,
  inAgent,
  type Locating,
  noteOf,
} from "../agents/agents.ts";
import { bindProject, type Rebinding } from "../agents/bind.ts";
import { Home, type Project } from "../agents/home.ts";
import { type AgitError, Precondition } from "../errors.ts";
import type { RepositoryKeeper } from "../projection/keeper.ts";
import type { Progress } from "../projection/project.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { checkIsAgent } from "./contact.ts";
import type { Objects } from "./objects.ts";
import { pull, type Pulled } from "./pull.ts";
import { addRemote, checkedUrl, listRemotes, type Remote, withoutCredentials } from "./remotes.ts";
import { Transport } from "./transport.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Locating | Secrets | Objects | RepositoryKeeper | Transport>;

export interface CloneOptions {
  /** By default the URL's last two segments; for a folder, its name under the usual owner. */
  readonly agent?: string | undefined;
  /** The project that records into the agent from now on. */
  readonly project?: Project | undefined;
  readonly onProgress?: Progress | undefined;
}

export interface Cloned extends Pulled, Rebinding {
  readonly agent: string;
  readonly remote: Remote;
}

const nameFor = Effect.fnUntraced(function* (url: string): Step<string> {
  const onServer = /^(?!file:|[a-z]:\\)(?:[\w+]+:\/\/[^/]+|[^/\\]+:)(.*)/i.exec(url)?.[1];
  const [name = "", owner] = (onServer ?? url)
    .replaceAll("%20", " ")
    .replace(/\/?\.git\/*$/, "")
    .split(/[/\\]/)
    .filter(Boolean)
    .toReversed();
  const usual = yield* defaultOwner;
  return `${onServer && owner ? asSegment(owner, usual) : usual}/${asSegment(name, "agent")}`;
});

/** Makes an agent of what a remote holds. Run again, it pulls. */
export const clone = Effect.fnUntraced(function* (given: string, options: CloneOptions = {}): Step<Cloned> {
  const { project, onProgress } = options;
  const home = yield* Home;
  const url = yield* checkedUrl(given);
  const agent = options.agent ?? (yield* nameFor(url));
  yield* checkAgentName(agent);
  const current = project && (yield* noteOf(project))?.agent;
  const exists = (yield* home.standing(agent)) === "ours";
  const remotes = exists ? yield* inAgent(agent, listRemotes) : [];
  const known = remotes.find((remote) => remote.url === url);
  // The agent that hooks made for this project may well have the same name, and simply joins.
  if (exists && !known && (remotes.length > 0 || current !== agent)) {
    return yield* new Precondition({
      message: `There is already an agent ${agent}, which is not a clone of ${withoutCredentials(url)}.`,
      fix: "Give the clone another name: agit clone URL owner/name",
    });
  }
  const listed = yield* (yield* Transport).list(url);
  yield* checkIsAgent(url, listed);

  // An agent that is shared elsewhere stays as it is. One that is not can just take the new name.
  const renames = project && current && (yield* inAgent(current, listRemotes)).length === 0;
  if (!renames) yield* home.locked(createAgent(agent));
  const early = renames ? yield* bindProject(project, agent) : undefined;
  const remote = known ?? (yield* inAgent(agent, addRemote("origin", url)));
  const rebinding = early ?? (project && (yield* bindProject(project, agent)));
  return {
    ...(yield* inAgent(agent, pull(remote, { onProgress, listed: known ? undefined : listed }))),
    ...rebinding,
    agent,
    remote,
  };
});
