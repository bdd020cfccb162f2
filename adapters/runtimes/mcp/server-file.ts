import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import type { Failure } from "../../../core/errors.ts";
import type { HookSetup } from "../../../core/runtime/runtime.ts";
import { withClientLock } from "../settings/client-lock.ts";
import { edit } from "../settings/user-file.ts";
import { jsonServers } from "./json-servers.ts";
import { type Made, made, type McpSettings, type ServerList, serverName } from "./registration.ts";
import { tomlServers } from "./toml-servers.ts";

/** A variable of the entry, since a client that writes its file anew keeps neither comments nor unknown keys. */
const mark = "AGIT_SETUP";

/** Undefined for an entry that setup did not write. */
const madeFor = (entry: unknown): Made | undefined => {
  const tables = Object.values(Predicate.isObject(entry) ? entry : {}).filter(Predicate.isObject);
  return made.find((each) => tables.some((table) => table[mark] === each));
};

const editServers = (
  settings: McpSettings,
  change: (list: ServerList, text: string | undefined) => string | undefined,
): Effect.Effect<HookSetup, Failure> => {
  const file = settings.file();
  const list = file.endsWith(".toml") ? tomlServers(settings.table) : jsonServers(settings);
  const edited = edit({ file, faultIn: list.faultIn }, (text) => change(list, text));
  return settings.locked ? withClientLock(file, edited) : edited;
};

export const register = Effect.fnUntraced(function* (
  settings: McpSettings,
  argv: ReadonlyArray<string>,
): Effect.fn.Return<HookSetup, Failure> {
  let note: string | undefined;
  const setup = yield* editServers(settings, (list, text) => {
    const servers = list.read(text ?? "");
    const known = servers?.[serverName];
    const extent = known === undefined ? (text === undefined ? "file" : servers ? "entry" : "table") : madeFor(known);
    if (extent === undefined) {
      note = `It has a server called ${serverName} that setup did not add, and that was left as it is.`;
      return text;
    }
    const entry = settings.entry(argv, { [mark]: extent });
    if (!Predicate.isObject(known)) return list.add(text, entry);
    // Whatever else the user has changed in the entry stays.
    return ["command", "args"]
      .filter((key) => JSON.stringify(known[key]) !== JSON.stringify(entry[key]))
      .reduce((edited, key) => list.set(edited, key, entry[key]), text ?? "");
  });
  return { ...setup, note };
});

export const unregister = (settings: McpSettings): Effect.Effect<HookSetup, Failure> =>
  editServers(settings, (list, text) => {
    const extent = madeFor(list.read(text ?? "")?.[serverName]);
    if (text === undefined || extent === undefined) return text;
    const rest = list.remove(text, extent !== "entry");
    return extent === "file" && ["", "{}"].includes(rest.trim()) ? undefined : rest;
  });
