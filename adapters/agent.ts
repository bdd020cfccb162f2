// The library's layers: each gives all that the use cases need in one setting.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { createAgent, currentProject, ensureAgent, type Locating } from "../core/agents/agents.ts";
import { type AgentServices, Home, type StoreKind, Whereabouts } from "../core/agents/home.ts";
import type { Checkout } from "../core/code/checkout.ts";
import { type AgitError, InvalidInput } from "../core/errors.ts";
import type { CodeHistory } from "../core/links/code-history.ts";
import type { WorkIndex } from "../core/links/work-index.ts";
import type { WorkTree } from "../core/links/work-tree.ts";
import { type Cache, layerMemoryCache } from "../core/log/cache.ts";
import type { Digest } from "../core/log/digest.ts";
import type { EventStore } from "../core/log/event-store.ts";
import type { LogKeeper } from "../core/log/keeper.ts";
import type { RepositoryKeeper } from "../core/projection/keeper.ts";
import { projectAll } from "../core/projection/project.ts";
import type { Repository } from "../core/projection/repository.ts";
import type { Workspace } from "../core/reasoning/workspace.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import type { TextIndex } from "../core/search/text-index.ts";
import type { Secrets } from "../core/secrets/secrets.ts";
import type { Objects } from "../core/share/objects.ts";
import type { Transport } from "../core/share/transport.ts";
import type { StatsIndex } from "../core/stats/stats.ts";
import { layerHome } from "./agents/home.ts";
import { layerCheckout } from "./code/checkout.ts";
import { layerSettings } from "./config/settings.ts";
import { layerRepository } from "./git/repository.ts";
import { agitHome } from "./home.ts";
import { layerKeepers } from "./keepers.ts";
import { layerLinks } from "./links/index.ts";
import { layerToolkit, layerWhereabouts } from "./machine.ts";
import { layerWorkspace } from "./reasoning/workspace.ts";
import { layerSearch } from "./search/text-index.ts";
import { layerSharing } from "./share/index.ts";
import { layerStatsIndex } from "./stats/index.ts";

/** What `layerStandalone` provides. */
export type InStore = EventStore | Cache | Digest | Secrets | Runtime;

type InHome =
  | Locating
  | Whereabouts
  | Secrets
  | Runtime
  | LogKeeper
  | RepositoryKeeper
  | Objects
  | Transport
  | TextIndex
  | StatsIndex;

/** What `layerAgent` provides. */
export type InAgent = AgentServices | InHome;

/** What `layerProject` provides. */
export type InProject = InAgent | Checkout | CodeHistory | WorkIndex | WorkTree | Workspace;

/** A log in any store, with no home folder and no git. */
export const layerStandalone = <E, R>(store: Layer.Layer<EventStore, E, R>): Layer.Layer<InStore, E, R> =>
  Layer.mergeAll(store, layerToolkit, Layer.fresh(layerMemoryCache));

/** The git repository of a standalone log. Its lock lies beside it. */
export const layerGit = (folder: string): Layer.Layer<Repository | RepositoryKeeper | Objects> =>
  Layer.suspend(() => Layer.merge(layerRepository(resolve(folder), `${resolve(folder)}.lock`), layerKeepers()));

const layerInHome = (home: string, folder: string): Layer.Layer<InHome> =>
  Layer.mergeAll(
    layerToolkit,
    layerHome(home),
    layerSettings(folder, home),
    layerWhereabouts(folder),
    layerKeepers(home),
    layerSharing,
    layerSearch(home),
    layerStatsIndex(home),
  );

/** Opens an agent, whose git repository catches up with the log when the layer closes. */
const layerOpened = (name: Effect.Effect<string, AgitError, InHome>): Layer.Layer<AgentServices, AgitError, InHome> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const services = yield* (yield* Home).open(yield* name);
      // The turns are safe in the log, and the next command catches up on whatever this cannot.
      yield* Effect.addFinalizer(() => Effect.ignore(Effect.provideContext(projectAll(), services), { log: "Warn" }));
      return services;
    }),
  );

export interface AgentOptions {
  /** By default `AGIT_HOME`, or `~/.agit`. */
  readonly home?: string | undefined;
  /** For a new agent; by default the `store` setting. */
  readonly store?: StoreKind | undefined;
}

/** The agent `owner/name` that the command line also sees, made if need be. */
export const layerAgent = (agent: string, { home, store }: AgentOptions = {}): Layer.Layer<InAgent, AgitError> =>
  Layer.suspend(() =>
    Layer.provideMerge(
      layerOpened(Home.use(({ locked }) => Effect.as(locked(createAgent(agent, store)), agent))),
      layerInHome(resolve(home ?? agitHome()), process.cwd()),
    ),
  );

const projectAgent: Effect.Effect<string, AgitError, InHome> = Effect.gen(function* () {
  const { folder } = yield* Whereabouts;
  if (!existsSync(folder)) return yield* new InvalidInput({ message: `There is no folder ${folder}.` });
  return yield* ensureAgent(yield* currentProject);
});

/** A folder's code and its agent, made if need be, as a command that runs there sees them. */
export const layerProject = (folder: string = "."): Layer.Layer<InProject, AgitError> =>
  Layer.suspend(() => {
    const cwd = resolve(folder);
    return Layer.mergeAll(layerOpened(projectAgent), layerLinks(cwd), layerWorkspace).pipe(
      Layer.provideMerge(layerCheckout(cwd)),
      Layer.provideMerge(layerInHome(agitHome(), cwd)),
    );
  });
