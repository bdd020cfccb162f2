import { writeFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import { Failure } from "../../../core/errors.ts";
import type { Client, HistoryTurn, Materialized } from "../../../core/runtime/runtime.ts";
import { replaceFile } from "../../files.ts";

/** A new transcript, not yet on disk. */
export interface Draft extends Pick<Materialized, "dropped"> {
  readonly path: string;
  /** Hands over one record at a time, so that a long history is never held twice. */
  emit(write: (record: object) => void): Materialized["records"];
}

export type Drafter = (history: ReadonlyArray<HistoryTurn>, cwd: string) => Draft;

/** JSON with U+FFFD for each half of a cut emoji, which the vendors' APIs and Codex's own reader refuse. */
export const wellFormedJson = (value: unknown): string => {
  const json = JSON.stringify(value);
  return json.includes("\\ud")
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape === "\\\\" ? escape : "\uFFFD"))
    : json;
};

const chunkLength = 32 * 1024;

const written = ({ path, dropped, emit }: Draft): Omit<Materialized, "session"> & Pick<Draft, "path"> => {
  let records: Materialized["records"] = [];
  replaceFile(path, (descriptor) => {
    let pending = "";
    records = emit((record) => {
      pending += `${wellFormedJson(record)}\n`;
      if (pending.length < chunkLength) return;
      writeFileSync(descriptor, pending);
      pending = "";
    });
    writeFileSync(descriptor, pending);
  });
  return { path, records, dropped };
};

/** Writes the draft, and returns it as the client's reader finds it. */
export const save = Effect.fnUntraced(function* (
  draft: () => Draft,
  at: Client["at"],
): Effect.fn.Return<Materialized, Failure> {
  const { path, records, dropped } = yield* Effect.try({
    try: () => written(draft()),
    catch: (cause) =>
      new Failure({
        message: `Could not write the session: ${cause instanceof Error ? cause.message : String(cause)}`,
        cause,
      }),
  });
  const session = yield* at(path);
  if (!session) return yield* new Failure({ message: `${path} was written, but cannot be read back as a session.` });
  return { session, records, dropped };
});
