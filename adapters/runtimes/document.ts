// Sessions that a client keeps as one JSON document or in a database. Settlement reads them as JSON Lines.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import * as Effect from "effect/Effect";
import type { Failure } from "../../core/errors.ts";
import { toText } from "../../core/log/bytes.ts";
import { parseJson } from "../../core/log/codec.ts";
import type { NativeFile, OpenFile } from "../../core/runtime/runtime.ts";
import { reading } from "./native-file.ts";

const largestMiB = 128;

export const readDocument = (path: string): unknown => {
  if (statSync(path).size > largestMiB * 2 ** 20) throw new Error(`it is larger than the limit of ${largestMiB} MiB`);
  // The parser's own message would quote the file, which may hold a secret.
  const document = parseJson(toText(readFileSync(path)));
  if (document === undefined) throw new Error("it is not valid JSON, so it was cut short or edited");
  return document;
};

export interface Rows {
  readonly values: ReadonlyArray<unknown>;
  readonly modifiedAt: number;
}

const opened = ({ values, modifiedAt }: Rows): OpenFile => {
  const bytes = Buffer.concat(values.map((value) => Buffer.from(`${JSON.stringify(value)}\n`)));
  return {
    size: bytes.length,
    modifiedAt,
    stamp: createHash("sha256").update(bytes).digest("hex"),
    read: (target, offset) => Effect.sync(() => bytes.subarray(offset).copy(target)),
  };
};

export const mutableFile = (name: string, path: string, rows: Effect.Effect<Rows, Failure>): NativeFile => ({
  name,
  path,
  mutable: true,
  open: Effect.map(rows, opened),
});

export const documentFile = (name: string, path: string, rowsOf: (document: unknown) => Rows["values"]): NativeFile =>
  mutableFile(
    name,
    path,
    reading(path, () => ({ modifiedAt: statSync(path).mtimeMs, values: rowsOf(readDocument(path)) })),
  );

/** The rows that were not taken back, given rows that each name the one that they came `after`. */
export const standing = <Row extends { readonly id?: string | null; readonly after?: string | null }>(
  rows: ReadonlyArray<Row>,
): Array<Row> => {
  const byId = new Map(rows.flatMap((row) => (row.id ? [[row.id, row] as const] : [])));
  const chain = new Set<Row>();
  for (let row = rows.findLast(({ id }) => id); row && !chain.has(row); row = byId.get(row.after ?? "")) chain.add(row);
  return [...chain].toReversed();
};
