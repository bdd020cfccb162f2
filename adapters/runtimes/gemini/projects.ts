import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ifReadable } from "../native-file.ts";
import { namesIn } from "../walk.ts";
import { projectsFolder } from "./home.ts";

const marker = ".project_root";

export const projectHash = (cwd: string): string => createHash("sha256").update(cwd).digest("hex");

export const projectsIn = (folder: string): Array<string> => namesIn(folder).map((slug) => join(folder, slug));

/** The folder that a project's sessions ran in. Older versions left only its hash, which may be that of this one. */
export const rootOf = (project: string): string | undefined =>
  ifReadable(() => readFileSync(join(project, marker), "utf8").trim()) ||
  (basename(project) === projectHash(process.cwd()) ? process.cwd() : undefined);

/** Gemini CLI adopts a folder whose marker names the project, whatever the folder is called. */
export const claimProject = (cwd: string): string => {
  const known = projectsIn(projectsFolder()).find(
    (project) => existsSync(join(project, marker)) && rootOf(project) === cwd,
  );
  if (known) return known;
  const slug =
    basename(cwd)
      .toLowerCase()
      .replaceAll(/[^a-z0-9]+/g, "-")
      .replaceAll(/^-|-$/g, "") || "project";
  const project = join(projectsFolder(), `${slug}-${projectHash(cwd).slice(0, 8)}`);
  mkdirSync(project, { recursive: true, mode: 0o700 });
  writeFileSync(join(project, marker), cwd);
  return project;
};
