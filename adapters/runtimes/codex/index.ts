import { join } from "node:path";
import type { Client } from "../../../core/runtime/runtime.ts";
import { settingsHooks } from "../hooks/settings-hooks.ts";
import type { Reader } from "../locate.ts";
import { mcpRegistration } from "../mcp/registration.ts";
import { onDemand, sessionsOnDemand, writerOnDemand } from "../on-demand.ts";
import { codexHome, extensions, label, name } from "./home.ts";

const sessions = sessionsOnDemand(() => import("./sessions.ts"));

/** The most that Codex allows a hook that runs while it stops. */
const closingSeconds = 3;

export const codex: Client & Reader = {
  name,
  label,
  extensions,
  parser: onDemand(async () => (await import("./parse.ts")).parse),
  ...sessions,
  sessionVariable: "CODEX_THREAD_ID",
  ...settingsHooks({
    runtime: name,
    executable: "codex",
    home: codexHome,
    file: "hooks.json",
    events: {
      UserPromptSubmit: { moment: "prompt" },
      Stop: { moment: "turn-end", reply: "last_assistant_message" },
      Interrupt: { moment: "turn-end", timeout: closingSeconds },
      SessionEnd: { moment: "session-end", timeout: closingSeconds },
    },
    note: 'Codex skips hooks until you trust them: start `codex`, and trust them if it says "Hooks need review".',
  }),
  mcp: mcpRegistration({
    file: () => join(codexHome(), "config.toml"),
    table: "mcp_servers",
    // Codex gives a server only the variables that it asks for.
    entry: ([command, ...args], env) => ({
      command,
      args,
      env,
      env_vars: ["AGIT_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"],
    }),
  }),
  materialize: writerOnDemand(() => import("./write.ts"), sessions.at),
  reads: { instructions: "AGENTS.md", skills: ".agents/skills" },
  resumeCommand: (nativeId) => ["codex", "resume", nativeId],
};
