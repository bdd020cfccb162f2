import { existsSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import * as Effect from "effect/Effect";
import type { NativeFile, NativeSession } from "../../../core/runtime/runtime.ts";
import { addTo } from "../groups.ts";
import { discoverIn, sessionAt } from "../locate.ts";
import { nativeFile, safeName } from "../native-file.ts";
import type { Sessions } from "../on-demand.ts";
import { originalsFirst } from "../order.ts";
import { namesIn, sideFilesUnder } from "../walk.ts";
import { type Head, headOf } from "./head.ts";
import { extensions, label, name, projectsFolder } from "./home.ts";

const fileOf = ({ nativeId, path }: Head): NativeFile => nativeFile(`${safeName(nativeId)}.jsonl`, path);

const filesInOwnFolder = ({ nativeId, path }: Head): Array<NativeFile> =>
  ["subagents", "tool-results"].flatMap((kind) => sideFilesUnder(dirname(path), safeName(nativeId), kind));

const sessionOf = (head: Head, agents: ReadonlyArray<Head>): NativeSession => {
  const inFolder = filesInOwnFolder(head);
  const taken = new Set(inFolder.map(({ path }) => path));
  const loose = agents.filter(({ path }) => !taken.has(path)).toSorted((a, b) => a.size - b.size);
  const byName = new Map([...inFolder, ...loose.map(fileOf)].map((file) => [file.name, file]));
  return {
    runtime: name,
    nativeId: head.nativeId,
    cwd: head.cwd,
    transcripts: [fileOf(head)],
    sideFiles: [...byName.values()],
    forkOf: head.forkedFrom === undefined ? undefined : { nativeId: head.forkedFrom },
  };
};

/** The transcript that lies where the client keeps this sub-agent's parent. */
const parentOf = ({ path, parentId = "" }: Head): Head | undefined => {
  const nested = path.lastIndexOf(`${sep}subagents${sep}`);
  const parent = headOf(
    nested < 0 ? join(dirname(path), `${safeName(parentId)}.jsonl`) : `${path.slice(0, nested)}.jsonl`,
  );
  return parent?.parentId === undefined ? parent : undefined;
};

const agentFilesIn = (folder: string): Array<string> =>
  namesIn(folder)
    .filter((file) => file.startsWith("agent-") && file.endsWith(".jsonl"))
    .map((file) => join(folder, file));

/**
 * The whole sessions of the Claude Code files among `paths`. Up to 2.1.2 sub-agents lay beside the transcripts, where
 * only their content tells whose they are; `looksBeside` says for which sessions that search is made.
 */
const sessionsOf = (paths: ReadonlyArray<string>, looksBeside: (head: Head) => boolean): Array<NativeSession> => {
  const given = paths.flatMap((path) => headOf(path) ?? []);
  const mains = new Map(given.filter(({ parentId }) => parentId === undefined).map((head) => [head.path, head]));
  const givenIds = new Set([...mains.values()].map(({ nativeId }) => nativeId));
  const agents = new Map<string, Array<Head>>();
  for (const agent of given) {
    if (agent.parentId === undefined) continue;
    const parent = parentOf(agent);
    if (parent !== undefined) mains.set(parent.path, parent);
    if (parent !== undefined || givenIds.has(agent.parentId)) addTo(agents, parent?.nativeId ?? agent.parentId, agent);
    else mains.set(agent.path, agent);
  }
  const known = new Set(paths);
  const folders = new Set([...mains.values()].filter(looksBeside).map(({ path }) => dirname(path)));
  for (const path of [...folders].filter((folder) => basename(folder) !== "subagents").flatMap(agentFilesIn)) {
    const agent = known.has(path) ? undefined : headOf(path);
    if (agent?.parentId !== undefined) addTo(agents, agent.parentId, agent);
  }
  return originalsFirst(
    [...mains.values()].map((head) => ({
      ...head,
      session: sessionOf(head, agents.get(head.nativeId) ?? []),
      copyOf: head.forkedFrom ?? head.firstId,
    })),
  );
};

const keptAgentsBeside = /^2\.(?:0\.\d+|1\.[0-2])$/;

const sessionsAt = (paths: ReadonlyArray<string>): Array<NativeSession> =>
  sessionsOf(paths, ({ version = "" }) => keptAgentsBeside.test(version));

export const gather: Sessions["gather"] = (paths) => Effect.sync(() => sessionsOf(paths, () => true));

export const discover: Sessions["discover"] = (within) =>
  discoverIn({ label, extensions, gather }, [projectsFolder()], within);

export const at: Sessions["at"] = (path) => sessionAt(path, (file) => sessionsAt([file])[0]);

export const find: Sessions["find"] = (nativeId) =>
  Effect.sync(() => {
    const projects = projectsFolder();
    const paths = namesIn(projects).map((project) => join(projects, project, `${safeName(nativeId)}.jsonl`));
    return sessionsAt(paths.filter((path) => existsSync(path))).findLast((session) => session.nativeId === nativeId);
  });
