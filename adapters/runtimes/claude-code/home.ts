import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const name = "claude-code";
export const label = "Claude Code";
export const extensions = [".jsonl"];

export const claudeHome = (): string => resolve(process.env["CLAUDE_CONFIG_DIR"] || join(homedir(), ".claude"));

/** It has a folder for each project. */
export const projectsFolder = (): string => join(claudeHome(), "projects");

/** Its own state, which lists the MCP servers. It lies beside its folder, unless that was moved or has an older one. */
export const stateFile = (): string => {
  const older = join(claudeHome(), ".config.json");
  return existsSync(older) ? older : resolve(process.env["CLAUDE_CONFIG_DIR"] || homedir(), ".claude.json");
};
