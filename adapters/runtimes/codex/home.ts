import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const name = "codex";
export const label = "Codex";
export const extensions = [".jsonl"];

export const codexHome = (): string => resolve(process.env["CODEX_HOME"] || join(homedir(), ".codex"));
