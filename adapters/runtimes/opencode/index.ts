import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { Client } from "../../../core/runtime/runtime.ts";
import { onPath } from "../hooks/settings-hooks.ts";
import type { Reader } from "../locate.ts";
import { mcpRegistration } from "../mcp/registration.ts";
import { documentOnDemand, onDemand, sessionsOnDemand } from "../on-demand.ts";
import { configFolder, name } from "./home.ts";

const plugin = onDemand(() => import("./plugin.ts"));
const importer = onDemand(() => import("./import.ts"));

export const opencode: Client & Reader = {
  name,
  label: "OpenCode",
  extensions: [".json", ".db"],
  parser: onDemand(async () => (await import("./parse.ts")).parse),
  ...sessionsOnDemand(() => import("./sessions.ts")),
  sessionVariable: "OPENCODE_SESSION_ID",
  signal: (payload) => Effect.flatMap(plugin, ({ signal }) => signal(payload)),
  present: Effect.sync(() => existsSync(configFolder()) || onPath("opencode")),
  installHooks: (program) => Effect.flatMap(plugin, ({ install }) => install(program)),
  removeHooks: Effect.flatMap(plugin, ({ remove }) => remove()),
  hooksInstalled: Effect.flatMap(plugin, ({ installed }) => installed()),
  // It merges this file with an `opencode.jsonc` beside it.
  mcp: mcpRegistration({
    file: () => join(configFolder(), "opencode.json"),
    trailingCommas: true,
    table: "mcp",
    entry: (command, environment) => ({ type: "local", command, environment }),
  }),
  materialize: (history, cwd) => Effect.flatMap(importer, ({ materialize }) => materialize(history, cwd)),
  documentOf: documentOnDemand(() => import("./rows.ts")),
  reads: { instructions: "AGENTS.md", skills: ".agents/skills" },
  resumeCommand: (nativeId) => ["opencode", "--session", nativeId],
};
