// Writing parsed TOML out again would lose the user's comments, so lines are edited, and the parser checks the result.
import { isDeepStrictEqual } from "node:util";
import * as Predicate from "effect/Predicate";
import { parse, TomlError } from "smol-toml";
import type { Fault } from "../settings/user-file.ts";
import { type ServerList, serverName } from "./registration.ts";

/** JSON's strings and arrays of them are TOML's too. */
const inline = (value: unknown): string =>
  Predicate.isObject(value) && !Array.isArray(value)
    ? `{ ${Object.entries(value).map(assignment).join(", ")} }`
    : JSON.stringify(value);

const assignment = ([key, value]: readonly [string, unknown]): string => `${key} = ${inline(value)}`;

const faultIn = (text: string): Fault | undefined => {
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return undefined;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { offset: text.split("\n", error.line).join("\n").length, cause: error.message.split("\n", 1).join("") };
  }
};

export const tomlServers = (table: string): ServerList => {
  const split = (text: string): { entry: unknown; servers: Record<string, unknown> | undefined; rest: unknown } => {
    const { [table]: found, ...settings } = parse(text, { integersAsBigInt: "asNeeded" });
    const servers = Predicate.isObject(found) ? found : undefined;
    const { [serverName]: entry, ...others } = servers ?? {};
    return { entry, servers, rest: [settings, others] };
  };
  const checked = (before: string, after: string, holds: (entry: unknown) => boolean): string => {
    if (!faultIn(after) && isDeepStrictEqual(split(before).rest, split(after).rest) && holds(split(after).entry))
      return after;
    throw new Error(`${table} is not written as [${table}.NAME] tables, so it was left as it is.`);
  };
  /** The entry's table, or one inside it, with the blank line above it and without the comments that follow it. */
  const sections = new RegExp(
    `(?:\\r?\\n){0,2}^\\[${table}\\.${serverName}[\\].].*(?:(?:\\r?\\n[ \\t]*(?:#.*)?)*\\r?\\n[ \\t]*[^\\s#[].*)*`,
    "gm",
  );
  return {
    faultIn,
    read: (text) => split(text).servers,
    add: (text, entry) => {
      const end = text?.[text.lastIndexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
      const section = [`[${table}.${serverName}]`, ...Object.entries(entry).map(assignment)].join(end);
      if (text === undefined) return section + end;
      return checked(
        text,
        text.endsWith("\n") ? text + end + section + end : text + end + end + section,
        Predicate.isObject,
      );
    },
    set: (text, key, value) => {
      const line = new RegExp(`^${key} *= *(?:\\[[^]*?\\](?= *(?:#.*)?$)|.*)`, "m");
      const edited = text.replace(sections, (section) => section.replace(line, () => assignment([key, value])));
      return checked(text, edited, (entry) => Predicate.isObject(entry) && inline(entry[key]) === inline(value));
    },
    remove: (text) => checked(text, text.replace(sections, ""), Predicate.isUndefined),
  };
};
