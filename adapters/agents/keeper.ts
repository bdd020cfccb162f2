import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import type { StoreKind } from "../../core/agents/home.ts";
import { StoreError } from "../../core/errors.ts";
import type { Store } from "../../core/log/copy.ts";
import { EventStore } from "../../core/log/event-store.ts";
import { type KeptLog, LogKeeper } from "../../core/log/keeper.ts";
import { listIfThere, onDisk, replaceFile } from "../files.ts";
import { holdLock, withLock } from "../lock.ts";
import { sync } from "../stores/filesystem/files.ts";
import { layerStore, placesOf, readManifest, storeFolder, writeManifest } from "./manifest.ts";

/** In a store's folder: once it is out of use, move it aside and do not erase it. */
const KEEP = "damaged";
const DOOMED = "erasing-";

const kindOfFolder = (name: string): StoreKind | undefined =>
  (["fs", "level"] as const).find((kind) => new RegExp(`^${kind}(?:-\\d+)?$`).test(name));

const open = (kind: StoreKind, folder: string): Effect.Effect<Store, never, Scope.Scope> =>
  Effect.map(Layer.build(layerStore(kind, folder)), Context.get(EventStore));

const makeKeeper = (home: string, agent: string): KeptLog => {
  const places = placesOf(home, agent);
  const manifest = readManifest(home, agent);

  /** Clears away every store but the one in use. */
  const sweep = Effect.flatMap(manifest, (now) =>
    onDisk(() => {
      for (const name of listIfThere(places.log).filter(kindOfFolder)) {
        const folder = join(places.log, name);
        if (folder === storeFolder(places, now)) continue;
        const kept = existsSync(join(folder, KEEP));
        if (kept) mkdirSync(places.aside, { recursive: true, mode: 0o700 });
        // Renamed first, since a process that has just missed the switch may still make files there.
        renameSync(folder, kept ? join(places.aside, name) : join(mkdtempSync(join(places.log, DOOMED)), name));
      }
      for (const name of listIfThere(places.log).filter((each) => each.startsWith(DOOMED))) {
        rmSync(join(places.log, name), { recursive: true, force: true });
      }
    }),
  );

  const alone: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Effect.Error<typeof sweep>, R> = (
    work,
  ) => withLock(join(places.log, "keeper-lock"), Effect.andThen(sweep, work));

  // A private folder hides all that it holds, whatever modes git and LevelDB give their files.
  const exposed = onDisk(() =>
    [
      places.log,
      ...listIfThere(places.log).map((name) => join(places.log, name)),
      places.repository,
      join(home, "local"),
    ].flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isDirectory() && (stats.mode & 0o777) !== 0o700 ? [{ path, mode: stats.mode & 0o777 }] : [];
    }),
  );

  return {
    exposed,
    makePrivate: Effect.flatMap(exposed, (found) => onDisk(() => found.forEach(({ path }) => chmodSync(path, 0o700)))),
    store: Effect.map(manifest, ({ store }) => store),
    replace: ({ store, keepOld }, fill) => {
      const attempt = Effect.fnUntraced(function* (switchScope: Scope.Scope) {
        const { switching: _, ...old } = yield* manifest;
        const next = { store: store ?? old.store, generation: (old.generation ?? 0) + 1 };
        const oldFolder = storeFolder(places, old);
        const holdWriters = yield* Effect.cached(
          Scope.provide(holdLock(places.switchLock), switchScope).pipe(
            Effect.andThen(writeManifest(home, agent, { ...old, switching: true })),
            Effect.mapError(({ message, fix }) => new StoreError({ message, fix })),
          ),
        );
        const result = yield* Effect.scopedWith(
          Effect.fnUntraced(function* (scope) {
            const source = yield* Scope.provide(open(old.store, oldFolder), scope);
            const target = yield* Scope.provide(open(next.store, storeFolder(places, next)), scope);
            return yield* Effect.provideService(fill({ store: source, holdWriters }), EventStore, target);
          }),
        );
        if (keepOld) yield* onDisk(() => replaceFile(join(oldFolder, KEEP), "", { durable: true }));
        yield* writeManifest(home, agent, next);
        // The new name must outlast a power cut before the old store goes.
        yield* onDisk(() => sync(places.log));
        return { result, aside: keepOld ? join(places.aside, basename(oldFolder)) : undefined };
      });
      return alone(
        Effect.scopedWith(attempt).pipe(
          Effect.tapError(() => Effect.ignore(sweep)),
          Effect.tap(sweep),
        ),
      );
    },
    eachSetAside: (visit) =>
      alone(
        Effect.gen(function* () {
          for (const name of yield* onDisk(() => listIfThere(places.aside))) {
            const kind = kindOfFolder(name);
            if (kind)
              yield* Effect.scopedWith((scope) =>
                Effect.flatMap(Scope.provide(open(kind, join(places.aside, name)), scope), visit),
              );
          }
        }),
      ),
  };
};

export const layerLogKeeper = (home: string): Layer.Layer<LogKeeper> =>
  Layer.succeed(LogKeeper, { of: (agent) => makeKeeper(home, agent) });
