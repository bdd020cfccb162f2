// Every command knows all the clients, and a hook runs after each turn. So a client's code is loaded when it is used.
import * as Effect from "effect/Effect";
import type { Client } from "../../core/runtime/runtime.ts";
import type { Reader } from "./locate.ts";
import type { Drafter } from "./writing/transcript.ts";

export type Sessions = Pick<Client & Reader, "gather" | "discover" | "find" | "at">;

/** Only the first use waits. */
export const onDemand = <Module>(load: () => Promise<Module>): Effect.Effect<Module> => {
  let loaded: Effect.Effect<Module> | undefined;
  const first = Effect.flatMap(Effect.promise(load), (module) => (loaded = Effect.succeed(module)));
  return Effect.suspend(() => loaded ?? first);
};

export const sessionsOnDemand = (load: () => Promise<Sessions>): Sessions => {
  const sessions = onDemand(load);
  return {
    gather: (paths) => Effect.flatMap(sessions, ({ gather }) => gather(paths)),
    discover: (within) => Effect.flatMap(sessions, ({ discover }) => discover(within)),
    find: (nativeId) => Effect.flatMap(sessions, ({ find }) => find(nativeId)),
    at: (path) => Effect.flatMap(sessions, ({ at }) => at(path)),
  };
};

/** `materialize` for a client that keeps JSON Lines. */
export const writerOnDemand =
  (load: () => Promise<{ readonly draft: Drafter }>, at: Client["at"]): Client["materialize"] =>
  (history, cwd) =>
    Effect.promise(() => Promise.all([load(), import("./writing/transcript.ts")])).pipe(
      Effect.flatMap(([{ draft }, { save }]) => save(() => draft(history, cwd), at)),
    );

/** The name of a document's mutable transcript. */
export const rowsName = (document: string): string => `${document}.rows.jsonl`;

export const documentOnDemand =
  (load: () => Promise<{ assemble(values: ReadonlyArray<unknown>): object }>): NonNullable<Client["documentOf"]> =>
  (transcript) =>
    transcript.endsWith(rowsName(""))
      ? {
          name: transcript.slice(0, -rowsName("").length),
          assemble: (values) =>
            Effect.map(Effect.promise(load), ({ assemble }) => `${JSON.stringify(assemble(values), undefined, 2)}\n`),
        }
      : undefined;
