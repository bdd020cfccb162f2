import { statSync } from "node:fs";
import * as Effect from "effect/Effect";
import type { Failure } from "../../../core/errors.ts";
import type { Found, NativeFile, NativeSession } from "../../../core/runtime/runtime.ts";
import { documentFile, mutableFile, readDocument } from "../document.ts";
import { descendantsOf, groupBy } from "../groups.ts";
import { beginningOf, ifReadable, nativeFile } from "../native-file.ts";
import { rowsName, type Sessions } from "../on-demand.ts";
import { originalsFirst } from "../order.ts";
import { readSession, sessionRows } from "./database.ts";
import { infoFields, rowFields, timeFields } from "./fields.ts";
import { databasePaths, name, sessionPath } from "./home.ts";
import { rowsOf } from "./rows.ts";

const fileName = (nativeId: string): string => `${nativeId.slice(0, 128).replaceAll(/\W/g, "-")}.json`;

const fileOf = (database: string, id: string, folder = ""): NativeFile =>
  mutableFile(folder + rowsName(fileName(id)), sessionPath(database, id), readSession(database, id));

const subAgentsOf = <A extends { readonly id: string }>(
  id: string,
  children: ReadonlyMap<unknown, Array<A>>,
): Array<A> =>
  descendantsOf(
    id,
    (parent) => children.get(parent),
    (child) => child.id,
  );

const inDatabase = (database: string, wanted?: string): Effect.Effect<Array<NativeSession>, Failure> =>
  Effect.map(sessionRows(database, wanted), (rows) => {
    const children = groupBy(rows, ({ parent }) => parent);
    return (children.get(null) ?? []).map(({ id, directory }) => ({
      runtime: name,
      nativeId: id,
      cwd: directory,
      transcripts: [fileOf(database, id)],
      sideFiles: subAgentsOf(id, children).map((child) => fileOf(database, child.id, "subagents/")),
    }));
  });

interface ExportHead {
  readonly path: string;
  readonly id: string;
  readonly parent: string | undefined;
  readonly cwd: string | undefined;
  readonly time: number;
}

const exportHeadOf = (path: string): ExportHead | undefined => {
  const beginning = beginningOf(path);
  if (!/^\s*\{\s*"(?:info|messages)"\s*:/.test(beginning)) return undefined;
  // One that was cut short is still claimed, so that reading it says what is wrong.
  const info = ifReadable(() => rowFields(readDocument(path)).info ?? {}) ?? { id: /"(ses_\w+)"/.exec(beginning)?.[1] };
  const { id, parentID, directory, time } = infoFields(info);
  if (!id?.startsWith("ses")) return undefined;
  return { path, id, parent: parentID ?? undefined, cwd: directory ?? undefined, time: timeFields(time).created ?? 0 };
};

/** A sub-agent is exported by itself. It goes with its parent if that is among the files. */
const inExports = (paths: ReadonlyArray<string>): Array<NativeSession> => {
  const heads = paths.flatMap((path) => exportHeadOf(path) ?? []);
  const ids = new Set<unknown>(heads.map(({ id }) => id));
  const children = groupBy(heads, ({ parent }) => (ids.has(parent) ? parent : null));
  const dated = (children.get(null) ?? []).map(({ path, id, cwd, time }) => {
    const session = {
      runtime: name,
      nativeId: id,
      cwd,
      transcripts: [documentFile(rowsName(fileName(id)), path, (document) => rowsOf(document, false))],
      sideFiles: [
        nativeFile(fileName(id), path),
        ...subAgentsOf(id, children).map((child) => nativeFile(`subagents/${fileName(child.id)}`, child.path)),
      ],
    };
    return { session, time, bornAt: time, size: statSync(path).size };
  });
  return originalsFirst(dated);
};

export const gather: Sessions["gather"] = (paths) =>
  Effect.forEach(
    paths.filter((path) => beginningOf(path).startsWith("SQLite format 3")),
    // Some other program's database has no such tables.
    (path) => Effect.orElseSucceed(inDatabase(path), () => []),
  ).pipe(Effect.map((found) => [...found.flat(), ...inExports(paths)]));

export const discover: Sessions["discover"] = Effect.fnUntraced(function* (within): Effect.fn.Return<Found> {
  const paths = databasePaths();
  const found = yield* Effect.forEach(paths, (path) =>
    Effect.match(inDatabase(path), {
      onSuccess: (all): Found => ({ sessions: all.filter(({ cwd = "" }) => within?.(cwd) ?? true), skipped: [] }),
      onFailure: ({ message }): Found => ({ sessions: [], skipped: [{ path, reason: "unreadable", message }] }),
    }),
  );
  return { sessions: found.flatMap(({ sessions }) => sessions), skipped: found.flatMap(({ skipped }) => skipped) };
});

export const at: Sessions["at"] = (path) => {
  const [, database, nativeId] = /^(.*)#(ses\w+)$/s.exec(path) ?? [];
  return database
    ? Effect.map(inDatabase(database, nativeId), ([session]) => session)
    : Effect.sync(() => inExports([path])[0]);
};

export const find: Sessions["find"] = Effect.fnUntraced(function* (nativeId) {
  for (const database of databasePaths()) {
    const [session] = yield* inDatabase(database, nativeId);
    if (session) return session;
  }
  return undefined;
});
