import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../../../core/runtime/runtime.ts";
import { settingsHooks } from "../hooks/settings-hooks.ts";
import type { Reader } from "../locate.ts";
import { mcpRegistration } from "../mcp/registration.ts";
import { documentOnDemand, onDemand, sessionsOnDemand, writerOnDemand } from "../on-demand.ts";
import { extensions, geminiHome, label, name } from "./home.ts";

const sessions = sessionsOnDemand(() => import("./sessions.ts"));

export const gemini: Client & Reader = {
  name,
  label,
  extensions,
  parser: onDemand(async () => (await import("./parse.ts")).parse),
  ...sessions,
  ...settingsHooks({
    runtime: name,
    executable: "gemini",
    home: geminiHome,
    file: "settings.json",
    events: {
      BeforeAgent: { moment: "prompt" },
      AfterAgent: { moment: "turn-end" },
      SessionEnd: { moment: "session-end" },
    },
  }),
  mcp: mcpRegistration({
    file: () => join(geminiHome(), "settings.json"),
    table: "mcpServers",
    entry: ([command, ...args], env) => ({ command, args, env }),
  }),
  materialize: writerOnDemand(() => import("./write.ts"), sessions.at),
  documentOf: documentOnDemand(() => import("./old-json.ts")),
  reads: { instructions: "GEMINI.md", skills: ".agents/skills" },
  // It looks only in the folder's own project, and loses turns that are added to an old JSON file.
  resumesIn: ({ cwd, transcripts }, folder) =>
    cwd === realpathSync.native(folder) && !transcripts.some((file) => file.mutable),
  resumeCommand: (nativeId) => ["gemini", "--resume", nativeId],
};
