import type { Client } from "../../../core/runtime/runtime.ts";
import { settingsHooks } from "../hooks/settings-hooks.ts";
import type { Reader } from "../locate.ts";
import { mcpRegistration } from "../mcp/registration.ts";
import { onDemand, sessionsOnDemand, writerOnDemand } from "../on-demand.ts";
import { claudeHome, extensions, label, name, stateFile } from "./home.ts";

const sessions = sessionsOnDemand(() => import("./sessions.ts"));

export const claudeCode: Client & Reader = {
  name,
  label,
  extensions,
  parser: onDemand(async () => (await import("./parse.ts")).parse),
  ...sessions,
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  ...settingsHooks({
    runtime: name,
    executable: "claude",
    home: claudeHome,
    file: "settings.json",
    events: {
      UserPromptSubmit: { moment: "prompt" },
      Stop: { moment: "turn-end", reply: "last_assistant_message" },
      StopFailure: { moment: "turn-end" },
      // Seconds. By default this hook gets a second and a half.
      SessionEnd: { moment: "session-end", timeout: 10 },
    },
  }),
  mcp: mcpRegistration({
    file: stateFile,
    locked: true,
    table: "mcpServers",
    entry: ([command, ...args], env) => ({ type: "stdio", command, args, env }),
  }),
  materialize: writerOnDemand(() => import("./write.ts"), sessions.at),
  reads: { instructions: "CLAUDE.md", skills: ".claude/skills" },
  resumeCommand: (nativeId) => ["claude", "--resume", nativeId],
};
