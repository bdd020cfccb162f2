import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { agentFor, createAgent, currentProject, ensureAgent, inAgent, routeSession } from "../agents/agents.ts";
import { Home, type Whereabouts } from "../agents/home.ts";
import { type AgitError, InvalidInput, NotFound } from "../errors.ts";
import { projectAll } from "../projection/project.ts";
import { parseRef } from "../refs/syntax.ts";
import { type Found, type NativeSession, Runtime, type Skipped } from "../runtime/runtime.ts";
import { listSessions } from "../sessions/catalog.ts";
import { checkBranchName } from "../sessions/names.ts";
import { readSession } from "../sessions/session.ts";
import { settle, type Settlement } from "../settle/settle.ts";
import type { Recording } from "./watchlist.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Recording | Whereabouts>;

export type ImportSource =
  | { readonly kind: "project" | "all" }
  | { readonly kind: "named"; readonly paths: ReadonlyArray<string>; readonly ids: ReadonlyArray<string> };

export interface ImportRequest {
  readonly source: ImportSource;
  /** `branch` or `owner/name@branch`. */
  readonly into?: string | undefined;
  readonly fork?: boolean | undefined;
  readonly onProgress?: (stage: "reading" | "committing", done: number, total: number) => Effect.Effect<void>;
}

export interface Imported {
  readonly native: NativeSession;
  readonly outcome: Result.Result<Settlement & { readonly agent: string }, AgitError>;
}

/** Stands for the folder of a transcript that names none. In this project's agent it would be pushed with the rest. */
const unknownProject = "unknown-project";

const together = (found: ReadonlyArray<Found>): Found => ({
  sessions: found.flatMap(({ sessions }) => sessions),
  skipped: found.flatMap(({ skipped }) => skipped),
});

const findById = Effect.fnUntraced(function* (id: string): Step<NativeSession> {
  for (const client of (yield* Runtime).clients) {
    const native = yield* client.find(id);
    if (native) return native;
  }
  return yield* new NotFound({ message: `${id} is neither a file, a folder nor the id of a client's session.` });
});

const gather = Effect.fnUntraced(function* (source: ImportSource): Step<Found & { missing?: Array<AgitError> }> {
  const runtime = yield* Runtime;
  if (source.kind === "named") {
    const byId = yield* Effect.forEach(source.ids, (id) => Effect.result(findById(id)));
    const found = together([
      yield* runtime.locate(source.paths),
      { sessions: byId.flatMap((each) => (Result.isSuccess(each) ? [each.success] : [])), skipped: [] },
    ]);
    return { ...found, missing: byId.flatMap((each) => (Result.isFailure(each) ? [each.failure] : [])) };
  }
  const home = yield* Home;
  const { key } = yield* currentProject;
  const within = source.kind === "all" ? undefined : (cwd: string): boolean => home.projectOf(cwd).key === key;
  return together(yield* Effect.forEach(runtime.clients, (client) => client.discover(within)));
});

const destination = Effect.fnUntraced(function* (
  into: string | undefined,
  sessions: number,
): Step<{ readonly agent?: string | undefined; readonly branch?: string | undefined }> {
  if (into === undefined) return {};
  const { agent, branch, turn, path } = yield* parseRef(into);
  if (branch === undefined || turn !== undefined || path !== undefined) {
    return yield* new InvalidInput({ message: "--into takes a branch, or owner/name@branch." });
  }
  yield* checkBranchName(branch);
  if (sessions > 1) {
    return yield* new InvalidInput({ message: `--into names one branch, and there are ${sessions} sessions.` });
  }
  return { agent, branch };
});

export interface ImportReport {
  readonly sessions: ReadonlyArray<Imported>;
  readonly skipped: ReadonlyArray<Skipped>;
  /** What went wrong outside any one session. */
  readonly failures: ReadonlyArray<AgitError>;
}

/** Records the sessions that clients have kept. One that fails does not stop the rest. */
export const importSessions = Effect.fnUntraced(function* (request: ImportRequest): Step<ImportReport> {
  const { source, fork, onProgress = () => Effect.void } = request;
  const { sessions, skipped, missing = [] } = yield* gather(source);
  const into = yield* destination(request.into, new Set(sessions.map(({ nativeId }) => nativeId)).size);

  const agentOf = Effect.fnUntraced(function* (native: NativeSession): Step<string> {
    if (source.kind !== "named" && into.agent === undefined) return yield* agentFor(native, unknownProject);
    const own = yield* ensureAgent(yield* currentProject, into.agent);
    if (into.agent === undefined || into.agent === own) return own;
    yield* (yield* Home).locked(createAgent(into.agent));
    yield* routeSession(native, into.agent);
    return into.agent;
  });

  const importOne = Effect.fnUntraced(function* (native: NativeSession) {
    const agent = yield* agentOf(native);
    return { agent, ...(yield* inAgent(agent, settle(native, { tidy: true, fork, name: into.branch }))) };
  });

  const imported = yield* Effect.forEach(sessions, (native, index) =>
    Effect.andThen(
      onProgress("reading", index, sessions.length),
      Effect.map(Effect.result(importOne(native)), (outcome): Imported => ({ native, outcome })),
    ),
  );
  const agents = new Set(imported.flatMap(({ outcome }) => (Result.isSuccess(outcome) ? [outcome.success.agent] : [])));
  const failures = [...missing];
  for (const agent of agents) {
    const commit = projectAll((done, total) => onProgress("committing", done, total));
    const result = yield* Effect.result(inAgent(agent, Effect.andThen(commit, listSessions)));
    if (Result.isFailure(result)) failures.push(result.failure);
  }
  return { sessions: yield* Effect.forEach(imported, withFinalName), skipped, failures };
});

/** Committing renames a session whose name turned out to hold a secret. */
const withFinalName = Effect.fnUntraced(function* ({ native, outcome }: Imported): Step<Imported> {
  if (Result.isFailure(outcome) || !outcome.success.session) return { native, outcome };
  const session = yield* inAgent(outcome.success.agent, readSession(outcome.success.session.stream));
  return { native, outcome: Result.succeed({ ...outcome.success, session }) };
});
