// OpenCode has no command hooks, so setup gives it a plugin that runs agit's.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Failure } from "../../../core/errors.ts";
import type { HookSetup, HookSignal } from "../../../core/runtime/runtime.ts";
import { readIfThere, rewriteFile } from "../../files.ts";
import { attempt } from "../settings/user-file.ts";
import { configFolder, databasePaths, name, sessionPath } from "./home.ts";
import { find } from "./sessions.ts";

const mark = "// Written by `agit setup`, which replaces and removes this file.";

const source = (program: ReadonlyArray<string>): string => `${mark}
import { spawnSync } from "node:child_process";

const [command, ...args] = ${JSON.stringify([...program, "hook", name])};

export const Agit = async ({ directory }) => {
  const subAgents = new Set();
  // It waits, since \`opencode run\` exits as soon as its session is idle.
  const tell = (moment, sessionID) => {
    if (subAgents.has(sessionID)) return;
    const input = JSON.stringify({ moment, sessionID, cwd: directory });
    spawnSync(command, args, { input, stdio: ["pipe", "ignore", "ignore"], timeout: 30000 });
  };
  return {
    "chat.message": async ({ sessionID }) => tell("prompt", sessionID),
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subAgents.add(properties.info.id);
      if (type === "session.idle") tell("turn-end", properties.sessionID);
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID && !subAgents.has(sessionID)) env.OPENCODE_SESSION_ID = sessionID;
    },
  };
};
`;

const Payload = Schema.Struct({
  moment: Schema.Literals(["prompt", "turn-end"]),
  sessionID: Schema.NonEmptyString,
  cwd: Schema.optional(Schema.String),
});

export const signal = Effect.fnUntraced(function* (payload: unknown): Effect.fn.Return<HookSignal, Failure> {
  const { moment, sessionID, cwd } = yield* Effect.mapError(
    Schema.decodeUnknownEffect(Payload)(payload),
    (cause) => new Failure({ message: `The ${name} hook's payload names no session: ${cause.message}`, cause }),
  );
  const [usual, ...others] = databasePaths();
  const found = others.length > 0 ? yield* find(sessionID) : undefined;
  return { moment, nativeId: sessionID, path: found?.transcripts[0]?.path ?? sessionPath(usual, sessionID), cwd };
});

const pluginFile = (): string => join(configFolder(), "plugins", "agit.js");

const content = (file: string): Effect.Effect<string | undefined, Failure> =>
  attempt("read", file, () => readIfThere(file));

export const installed = (): Effect.Effect<boolean, Failure> =>
  Effect.map(content(pluginFile()), (text) => text?.startsWith(mark) === true);

export const install = Effect.fnUntraced(function* (
  program: ReadonlyArray<string>,
): Effect.fn.Return<HookSetup, Failure> {
  const file = pluginFile();
  const [before, after] = [yield* content(file), source(program)];
  if (before && !before.startsWith(mark)) {
    return yield* new Failure({
      message: `${file} is not agit's. It was left as it is.`,
      fix: "Rename it, then run `agit setup` again",
    });
  }
  if (before !== after) yield* attempt("write", file, () => rewriteFile(file, after));
  return { file, changed: before !== after };
});

export const remove = Effect.fnUntraced(function* (): Effect.fn.Return<HookSetup, Failure> {
  const [file, changed] = [pluginFile(), yield* installed()];
  if (changed) yield* attempt("remove", file, () => rmSync(file));
  return { file, changed };
});
