// Only OpenCode writes its database, so a new session goes in through `opencode import`.
import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { Failure } from "../../../core/errors.ts";
import { parseJson } from "../../../core/log/codec.ts";
import type { HistoryTurn, Materialized } from "../../../core/runtime/runtime.ts";
import { onDisk } from "../../files.ts";
import { lenient, Text } from "../lenient.ts";
import { wellFormedJson } from "../writing/transcript.ts";
import { latestModel } from "./database.ts";
import { databasePaths, dataFolder } from "./home.ts";
import { find } from "./sessions.ts";
import { exportOf, type Model } from "./write.ts";

const configFields = lenient({ model: Text });

const run = (cwd: string, ...args: ReadonlyArray<string>): Effect.Effect<string, Failure> =>
  Effect.callback((resume, signal) => {
    execFile("opencode", args, { cwd, signal }, (cause, stdout, stderr) => {
      if (!cause) return resume(Effect.succeed(stdout));
      const why = cause.code === "ENOENT" ? "opencode is not on PATH" : stderr.trim() || cause.message;
      const message = `Only OpenCode can add a session to its database, and \`opencode ${args[0]}\` failed: ${why}`;
      return resume(Effect.fail(new Failure({ message, cause })));
    }).stdin?.end();
  });

/** OpenCode goes on with the model that the last prompt names, and fails if it has no such provider. */
const usableModel = Effect.fnUntraced(function* (cwd: string): Effect.fn.Return<Model, Failure> {
  const model =
    (yield* latestModel(databasePaths()[0])) ??
    configFields(parseJson(yield* run(cwd, "debug", "config"))).model ??
    (yield* run(cwd, "models"));
  const [, providerID, modelID] = /^([^/\s]+)\/(\S+)/m.exec(model) ?? [];
  if (providerID && modelID) return { providerID, modelID };
  return yield* new Failure({ message: "OpenCode has no model.", fix: "Connect a provider: opencode auth login" });
});

export const materialize = Effect.fnUntraced(function* (
  history: ReadonlyArray<HistoryTurn>,
  folder: string,
): Effect.fn.Return<Materialized, Failure> {
  const cwd = yield* onDisk(() => realpathSync.native(folder));
  const { sessionID, document, records, dropped } = exportOf(history, cwd, yield* usableModel(cwd));
  yield* Effect.acquireUseRelease(
    onDisk(() => mkdtempSync(join(tmpdir(), "agit-"))),
    (scratch) => {
      const file = join(scratch, "session.json");
      return Effect.andThen(
        onDisk(() => writeFileSync(file, wellFormedJson(document))),
        run(cwd, "import", file),
      );
    },
    (scratch) => Effect.sync(() => rmSync(scratch, { recursive: true, force: true })),
  );
  const session = yield* find(sessionID);
  if (session) return { session, records, dropped };
  return yield* new Failure({
    message: `OpenCode imported ${sessionID}, but it is in no database in ${dataFolder()}.`,
  });
});
