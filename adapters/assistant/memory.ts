import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import { Learned, Memory, nothingLearned } from "../../core/assistant/memory.ts";
import { Failure } from "../../core/errors.ts";
import { readIfThere, rewriteFile } from "../files.ts";
import { withLock } from "../lock.ts";

export const memoryPath = (home: string): string => join(home, "memory.json");

const MemoryFile = Schema.Struct({ repositories: Schema.Record(Schema.String, Learned) });

/** The part of `memory.json` that belongs to one repository. A file that is not ours is never overwritten. */
export const layerMemory = (home: string, repository: string): Layer.Layer<Memory> =>
  Layer.sync(Memory, () => {
    const path = memoryPath(home);
    const attempt = <A>(work: () => A): Effect.Effect<A, Failure> =>
      Effect.try({
        try: work,
        catch: (cause) =>
          new Failure({
            message: `${path} is not used until it is mended or removed: ${(cause as Error).message}`,
            cause,
          }),
      });
    const readAll = (): (typeof MemoryFile.Type)["repositories"] => {
      const text = readIfThere(path)?.trim();
      return text ? Schema.decodeUnknownSync(Schema.fromJsonString(MemoryFile))(text).repositories : {};
    };
    return {
      recall: attempt(() => readAll()[repository] ?? nothingLearned),
      update: (change) =>
        withLock(
          `${path}.lock`,
          attempt(() => {
            const all = readAll();
            const repositories = { ...all, [repository]: change(all[repository] ?? nothingLearned) };
            rewriteFile(path, `${JSON.stringify({ repositories }, undefined, 2)}\n`);
          }),
        ),
    };
  });
