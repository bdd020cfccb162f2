import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { namesIn } from "../walk.ts";

export const name = "opencode";

const folder = (variable: string, fallback: string): string =>
  resolve(process.env[variable] || join(homedir(), fallback), "opencode");

export const configFolder = (): string => folder("XDG_CONFIG_HOME", ".config");

export const dataFolder = (): string => folder("XDG_DATA_HOME", ".local/share");

/** The usual one, which need not exist, and those of builds that are no release, such as `opencode-local.db`. */
export const databasePaths = (): readonly [string, ...Array<string>] => {
  const [data, named] = [dataFolder(), process.env["OPENCODE_DB"]];
  if (named) return [resolve(data, named)];
  const ofChannels = namesIn(data).filter((file) => /^opencode-.+\.db$/.test(file));
  return [join(data, "opencode.db"), ...ofChannels.map((file) => join(data, file))];
};

/** What stands for the path of a session in a database. */
export const sessionPath = (database: string, nativeId: string): string => `${database}#${nativeId}`;
