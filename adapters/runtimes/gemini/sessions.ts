import { basename, dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import type { NativeSession } from "../../../core/runtime/runtime.ts";
import { documentFile } from "../document.ts";
import { groupBy } from "../groups.ts";
import { discoverIn, sessionAt } from "../locate.ts";
import { nativeFile, safeName } from "../native-file.ts";
import { rowsName, type Sessions } from "../on-demand.ts";
import { namesIn, sideFilesUnder } from "../walk.ts";
import { type Head, headOf } from "./head.ts";
import { extensions, label, name, projectsFolder, sandboxedProjectsFolder } from "./home.ts";
import { rowsOf } from "./old-json.ts";
import { projectsIn, rootOf } from "./projects.ts";

/** The files that the client keeps for a session in one folder. */
type HeadsIn = (chats: string, nativeId: string) => Array<Head>;

/** A file's name ends in the first characters of its session's id. */
const shortIdIn = (file: string): string | undefined =>
  /^session-(?:.{10}T\d\d-\d\d|.*?)-(.{1,8})\.jsonl?$/.exec(file)?.[1];

/** It lists each folder once, however many sessions are looked up there. */
const newLookup = (): HeadsIn => {
  const listings = new Map<string, Map<string | undefined, Array<string>>>();
  return (chats, nativeId) => {
    const listing = listings.get(chats) ?? groupBy(namesIn(chats), shortIdIn);
    listings.set(chats, listing);
    return (listing.get(nativeId.slice(0, 8)) ?? [])
      .flatMap((file) => headOf(join(chats, file)) ?? [])
      .filter((head) => head.nativeId === nativeId);
  };
};

const sessionOf = (given: Head, headsIn: HeadsIn): NativeSession => {
  const { nativeId } = given;
  const chats = dirname(given.path);
  const project = dirname(chats);
  const siblings = headsIn(chats, nativeId);
  const all = siblings.some(({ path }) => path === given.path) ? siblings : [given];
  const heads = [...new Map(all.toSorted((a, b) => a.size - b.size).map((head) => [head.file, head])).values()];
  return {
    runtime: name,
    nativeId,
    cwd: rootOf(project),
    transcripts: heads
      .toSorted((a, b) => (a.file < b.file ? -1 : 1))
      .map(({ file, path, isDocument }) =>
        isDocument ? documentFile(rowsName(file), path, rowsOf) : nativeFile(file, path),
      ),
    sideFiles: [
      ...heads.filter(({ isDocument }) => isDocument).map(({ file, path }) => nativeFile(file, path)),
      ...sideFilesUnder(chats, safeName(nativeId)),
      ...sideFilesUnder(project, "tool-outputs", `session-${safeName(nativeId)}`),
    ],
  };
};

/** A sub-agent's file lies in a folder that is named after its parent. */
const mainOf = (head: Head, headsIn: HeadsIn): Head =>
  (head.isSubAgent ? headsIn(dirname(dirname(head.path)), basename(dirname(head.path)))[0] : undefined) ?? head;

const sessionsOf = (paths: ReadonlyArray<string>, headsIn: HeadsIn = newLookup()): Array<NativeSession> => {
  const heads = paths.flatMap((path) => headOf(path) ?? []).map((head) => mainOf(head, headsIn));
  const sessions = heads.toSorted((a, b) => a.size - b.size).map((head) => sessionOf(head, headsIn));
  return [...new Map(sessions.map((session) => [session.transcripts[0]?.path, session])).values()];
};

const chatFolders = (): Array<string> =>
  [projectsFolder(), sandboxedProjectsFolder()].flatMap(projectsIn).map((project) => join(project, "chats"));

export const gather: Sessions["gather"] = (paths) => Effect.sync(() => sessionsOf(paths));

export const discover: Sessions["discover"] = (within) =>
  discoverIn({ label, extensions, gather }, chatFolders(), within);

export const at: Sessions["at"] = (path) => sessionAt(path, (file) => sessionsOf([file])[0]);

export const find: Sessions["find"] = (nativeId) =>
  Effect.sync(() => {
    const headsIn = newLookup();
    const paths = chatFolders().flatMap((chats) => headsIn(chats, nativeId).map(({ path }) => path));
    return sessionsOf(paths, headsIn).at(-1);
  });
