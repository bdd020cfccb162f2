import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import { checkAgentName } from "../../core/agents/agents.ts";
import type { StoreKind } from "../../core/agents/home.ts";
import { type AgitError, Failure, NotFound, StoreError } from "../../core/errors.ts";
import { formatVersion, parseJson } from "../../core/log/codec.ts";
import type { EventStore } from "../../core/log/event-store.ts";
import { onDisk, readIfThere, replaceFile } from "../files.ts";
import { layerFileSystem } from "../stores/filesystem/index.ts";

export type Places = Readonly<
  Record<"repository" | "log" | "manifest" | "cache" | "gitLock" | "switchLock" | "aside", string>
>;

/** Where one agent's things are. The log lies outside the repository, which may be copied or deleted freely. */
export const placesOf = (home: string, agent: string): Places => {
  const log = join(home, "logs", agent);
  return {
    repository: join(home, "agents", agent),
    log,
    manifest: join(log, "agent.json"),
    cache: join(log, "cache"),
    gitLock: join(log, "git-lock"),
    switchLock: join(log, "switch-lock"),
    aside: join(log, "damaged"),
  };
};

const Manifest = Schema.Struct({
  store: Schema.Literals(["fs", "level"]),
  /** How often the store has been replaced. */
  generation: Schema.optional(Schema.Int),
  /** It is about to be replaced by the holder of the switch lock, if that process still lives. */
  switching: Schema.optional(Schema.Boolean),
});
export type Manifest = typeof Manifest.Type;

const hasFormat = Schema.is(Schema.Struct({ format: Schema.Number }));
const isManifest = Schema.is(Manifest);

export const storeFolder = ({ log }: Places, { store, generation }: Manifest): string =>
  join(log, generation ? `${store}-${generation}` : store);

export const readManifest = Effect.fnUntraced(function* (
  home: string,
  agent: string,
): Effect.fn.Return<Manifest, AgitError> {
  yield* checkAgentName(agent);
  const { manifest } = placesOf(home, agent);
  const text = yield* onDisk(() => readIfThere(manifest));
  if (text === undefined) return yield* new NotFound({ message: `There is no agent ${agent}.`, fix: "agit agents" });
  const value = parseJson(text);
  if (hasFormat(value) && value.format > formatVersion) {
    return yield* new Failure({
      message: `${agent} is stored in format ${value.format}, and this agit reads up to format ${formatVersion}.`,
      fix: "Upgrade agit.",
    });
  }
  if (hasFormat(value) && isManifest(value)) return value;
  return yield* new StoreError({
    message: `${manifest} is damaged.`,
    fix: `It names the folder beside it: {"format":${formatVersion},"store":"fs"} for fs, or {"format":${formatVersion},"store":"level","generation":2} for level-2.`,
  });
});

export const writeManifest = (home: string, agent: string, manifest: Manifest): Effect.Effect<void, Failure> =>
  onDisk(() =>
    replaceFile(placesOf(home, agent).manifest, `${JSON.stringify({ format: formatVersion, ...manifest })}\n`, {
      durable: true,
    }),
  );

export const layerStore = (store: StoreKind, folder: string): Layer.Layer<EventStore> =>
  store === "fs"
    ? layerFileSystem(folder)
    : Layer.unwrap(Effect.promise(async () => (await import("../stores/level.ts")).layerLevel(folder)));
