import { existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import type * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import { Agent, type AgentServices, Home, type Project } from "../../core/agents/home.ts";
import { Cache } from "../../core/log/cache.ts";
import { draftName, keepNote, listIfThere, onDisk, readIfThere, replaceFile } from "../files.ts";
import { isForeignRepository, layerRepository } from "../git/repository.ts";
import { withLock } from "../lock.ts";
import { layerCurrentStore } from "./current-store.ts";
import { placesOf, writeManifest } from "./manifest.ts";
import { projectOf } from "./project.ts";

const layerCache = (folder: string): Layer.Layer<Cache> =>
  Layer.succeed(Cache, {
    read: (name) =>
      Effect.orElseSucceed(
        onDisk(() => readIfThere(join(folder, name))),
        () => undefined,
      ),
    write: (name, content) => Effect.ignore(onDisk(() => replaceFile(join(folder, name), content))),
    clear: onDisk(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })),
  });

const abandonedAfterMs = 60_000;

/** Also removes what killed writes have left, which may name a session that is being forgotten. */
const noteNamesIn = (folder: string): Array<string> => {
  const files = listIfThere(folder);
  for (const draft of files.filter((file) => draftName.test(file)).map((file) => join(folder, file))) {
    const written = statSync(draft, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - written > abandonedAfterMs) rmSync(draft, { force: true });
  }
  return files.flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
};

const makeHome = (home: string, scope: Scope.Scope): Home["Service"] => {
  const opened = new Map<string, Context.Context<AgentServices>>();
  // Two stores on one agent would wait for each other's lock.
  const opening = Semaphore.makeUnsafe(1);
  const projects = new Map<string, Project>();
  const isOurs = (agent: string): boolean => existsSync(placesOf(home, agent).manifest);
  const noteFile = (kind: string, name: string): string => join(home, "local", kind, `${name}.json`);

  return {
    get user() {
      return process.env["USER"] || userInfo().username;
    },
    agents: onDisk(() =>
      listIfThere(join(home, "logs"))
        .flatMap((owner) => listIfThere(join(home, "logs", owner)).map((name) => `${owner}/${name}`))
        .filter(isOurs)
        .toSorted(),
    ),
    standing: (agent) =>
      onDisk(() =>
        isOurs(agent) ? "ours" : isForeignRepository(placesOf(home, agent).repository) ? "foreign" : "free",
      ),
    create: (agent, store) => writeManifest(home, agent, { store }),
    rename: (agent, to) =>
      onDisk(() => {
        opened.delete(agent);
        const [from, target] = [placesOf(home, agent), placesOf(home, to)];
        for (const place of ["log", "repository"] as const) {
          mkdirSync(dirname(target[place]), { recursive: true, mode: 0o700 });
          if (existsSync(from[place])) renameSync(from[place], target[place]);
        }
      }),
    open: Effect.fnUntraced(
      function* (agent) {
        const known = opened.get(agent);
        if (known) return known;
        const places = placesOf(home, agent);
        const layer = Layer.mergeAll(
          Layer.succeed(Agent, { name: agent }),
          layerCurrentStore(home, agent),
          layerRepository(places.repository, places.gitLock),
          layerCache(places.cache),
        );
        const services = yield* Layer.buildWithScope(layer, scope);
        opened.set(agent, services);
        return services;
      },
      (open) => opening.withPermit(open),
    ),
    projectOf: (folder) => {
      const project = projects.get(folder) ?? projectOf(folder);
      projects.set(folder, project);
      return project;
    },
    locked: (work) => withLock(join(home, "local", "lock"), work),
    readNote: (kind, name) => onDisk(() => readIfThere(noteFile(kind, name))),
    writeNote: (kind, name, content, durable) => onDisk(() => keepNote(noteFile(kind, name), content, durable)),
    noteNames: (kind) => onDisk(() => noteNamesIn(join(home, "local", kind))),
  };
};

/** The agents under a folder, usually `agitHome()`. Nothing is written there until an agent is made. */
export const layerHome = (home: string): Layer.Layer<Home> =>
  Layer.effect(
    Home,
    Effect.map(Effect.scope, (scope) => makeHome(home, scope)),
  );
