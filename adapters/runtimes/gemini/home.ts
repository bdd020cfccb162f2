import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const name = "gemini";
export const label = "Gemini CLI";
export const extensions = [".jsonl", ".json"];

const userHome = (): string => resolve(process.env["GEMINI_CLI_HOME"] || homedir());

export const geminiHome = (): string => join(userHome(), ".gemini");

/** It has a folder for each project. */
export const projectsFolder = (): string => join(geminiHome(), "tmp");

/** The same for sessions that ran in its macOS sandbox. */
export const sandboxedProjectsFolder = (): string => join(userHome(), ".cache", ".gemini", "tmp");
