import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { type AgitError, Precondition } from "../../core/errors.ts";
import { checkIsAgent } from "../../core/share/contact.ts";
import type { Hub, RefUpdate } from "../../core/share/hub.ts";
import { Transport } from "../../core/share/transport.ts";
import { listIfThere, onDisk, readIfThere } from "../files.ts";
import { runGit, withoutInheritedRepository } from "../git/process.ts";
import { listTree } from "../git/shared-git.ts";
import { shellWord } from "../runtimes/hooks/hook-entries.ts";
import { objectsAt } from "./objects.ts";
import { initBare, scratchRepository } from "./scratch-repository.ts";

const marker = "# Written by `agit hub init`.";

/** With no agit to be found the script fails, and git refuses the push. */
const hookScript = (program: ReadonlyArray<string>): string => {
  const words = program.map(shellWord);
  return `#!/bin/sh
${marker}
if ${words.map((word) => `[ -r ${word} ]`).join(" && ")}; then exec ${words.join(" ")} hub check; fi
exec agit hub check
`;
};

const settings = {
  "receive.fsckObjects": "true",
  "receive.denyNonFastForwards": "true",
  "receive.denyDeletes": "true",
  // A hooks folder in the user's own config would switch the check off.
  "core.hooksPath": "hooks",
};

/** Makes a bare repository whose pre-receive hook runs `program`, or adds the hook to an agent's. Returns its path. */
export const initHub = Effect.fnUntraced(function* (
  directory: string,
  program: ReadonlyArray<string>,
): Effect.fn.Return<string, AgitError, Transport> {
  const cwd = resolve(directory);
  const hook = join(cwd, "hooks", "pre-receive");
  const refuse = (problem: string): Precondition =>
    new Precondition({ message: `${cwd} ${problem}, and was left as it is.`, fix: "Choose a new or empty folder." });
  if (existsSync(cwd) && !statSync(cwd).isDirectory()) return yield* refuse("is not a folder");
  if ((yield* onDisk(() => listIfThere(cwd))).length > 0) {
    const isBare =
      ["HEAD", "objects", "refs"].every((name) => existsSync(join(cwd, name))) && !existsSync(join(cwd, "index"));
    if (!isBare) return yield* refuse("is neither empty nor a bare repository");
    if ((yield* onDisk(() => readIfThere(hook)))?.includes(marker) === false) {
      return yield* refuse("has a pre-receive hook of its own");
    }
    yield* checkIsAgent(cwd, yield* (yield* Transport).list(cwd));
  }
  yield* onDisk(() => mkdirSync(join(cwd, "hooks"), { recursive: true }));
  const git = (...args: ReadonlyArray<string>): Effect.Effect<unknown, AgitError> => runGit(args, { cwd, as: "own" });
  yield* initBare(cwd);
  yield* git("symbolic-ref", "HEAD", "refs/heads/main");
  for (const [key, value] of Object.entries(settings)) yield* git("config", key, value);
  yield* onDisk(() => {
    writeFileSync(hook, hookScript(program));
    chmodSync(hook, 0o755);
  });
  return cwd;
});

/** The repository of the pre-receive hook that this process is, with the objects that git still holds in quarantine. */
export const receivingHub: Effect.Effect<Hub, AgitError, Scope.Scope> = Effect.map(scratchRepository, (scratch) => {
  const env = Object.fromEntries(Object.keys(withoutInheritedRepository).map((name) => [name, process.env[name]]));
  // fast-import cannot run under quarantine, so it works in a repository of its own that borrows the objects.
  const borrowed = [
    JSON.stringify(resolve(env["GIT_OBJECT_DIRECTORY"] ?? "objects")),
    env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] ?? "",
  ];
  return {
    ...objectsAt(process.cwd(), env),
    idsOf: objectsAt(scratch, { GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed.join(delimiter) }).idsOf,
    files: (commit) => listTree(process.cwd(), commit, env),
  };
});

const unlessNull = (id: string): string | undefined => (/^0+$/.test(id) ? undefined : id);

/** Reads a pre-receive hook's input. */
export const updatesIn = (input: string): Array<RefUpdate> =>
  Array.from(input.matchAll(/^([0-9a-f]+) ([0-9a-f]+) ([^\n]+)/gm), ([, from = "", to = "", ref = ""]) => ({
    ref,
    from: unlessNull(from),
    to: unlessNull(to),
  }));
