import * as Effect from "effect/Effect";
import type { McpRegistration } from "../../../core/runtime/runtime.ts";
import type { JsonShape } from "../settings/json-fault.ts";
import type { UserFile } from "../settings/user-file.ts";

export const serverName = "agit";

/** How much setup had to make around the entry, so that removal takes away just that. */
export const made = ["entry", "table", "file"] as const;
export type Made = (typeof made)[number];

type Fields = Readonly<Record<string, unknown>>;

/** The edits of agit's entry in one file format. They change no other byte, and throw where they cannot be sure to. */
export interface ServerList extends Pick<UserFile, "faultIn"> {
  read(text: string): Fields | undefined;
  add(text: string | undefined, entry: Fields): string;
  set(text: string, key: string, value: unknown): string;
  remove(text: string, withEmptyTable: boolean): string;
}

/** A client that lists MCP servers by name in one of its user's files. */
export interface McpSettings extends JsonShape {
  readonly file: () => string;
  /** The client writes the file while it runs, under a lock beside it. */
  readonly locked?: boolean;
  /** The server's entry, given its argv and the environment that it must carry. */
  readonly entry: (argv: ReadonlyArray<string>, env: Readonly<Record<string, string>>) => Fields;
}

// A hook never pays for loading the editors.
const editor = Effect.promise(() => import("./server-file.ts"));

export const mcpRegistration = (settings: McpSettings): McpRegistration => ({
  register: (program) => Effect.flatMap(editor, ({ register }) => register(settings, [...program, "mcp"])),
  unregister: Effect.flatMap(editor, ({ unregister }) => unregister(settings)),
});
