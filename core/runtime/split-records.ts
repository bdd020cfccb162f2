import { mebibyte, toText } from "../log/bytes.ts";
import { parseJson } from "../log/codec.ts";

/** A stretch of a transcript that holds at most one record. Pieces lie end to end, so no byte is lost. */
export interface Piece {
  readonly start: number;
  readonly end: number;
  /** Undefined for a blank or broken piece. */
  readonly value: unknown;
  readonly flaw?: Flaw | undefined;
}

export type Flaw = "broken" | "glued" | "nul";

export const longestLine = 128 * mebibyte;

export const newline = 0x0a;
const quote = 0x22;
const backslash = 0x5c;
const openBrace = 0x7b;
const closeBrace = 0x7d;

const parse = (bytes: Uint8Array): unknown => parseJson(toText(bytes));

const isFiller = (byte: number | undefined): boolean =>
  byte === 0 || byte === 0x20 || byte === 0x09 || byte === 0x0d || byte === newline;

/** Where the object that closes just before `end` opens, or -1. Scanning backwards gets past a torn record before it. */
const objectStart = (bytes: Uint8Array, floor: number, end: number): number => {
  if (bytes[end - 1] !== closeBrace) return -1;
  let depth = 0;
  let inString = false;
  for (let at = end - 1; at >= floor; at--) {
    const byte = bytes[at];
    if (byte === quote) {
      let run = at;
      while (run > floor && bytes[run - 1] === backslash) run--;
      if ((at - run) % 2 === 0) inString = !inString;
    } else if (!inString && byte === closeBrace) depth++;
    else if (!inString && byte === openBrace && --depth === 0) return at;
  }
  return -1;
};

/** Recovers the whole records in a line that is not JSON. */
const salvage = (bytes: Uint8Array, start: number, end: number): Array<Piece> => {
  const flaw: Flaw = bytes.subarray(start, end).includes(0) ? "nul" : "glued";
  const pieces: Array<Piece> = [];
  for (let rest = end; rest > start;) {
    let contentEnd = rest;
    while (contentEnd > start && isFiller(bytes[contentEnd - 1])) contentEnd--;
    const from = contentEnd > start ? objectStart(bytes, start, contentEnd) : -1;
    const value = from < 0 ? undefined : parse(bytes.subarray(from, contentEnd));
    if (value === undefined) {
      const blank = toText(bytes.subarray(start, contentEnd)) === "";
      pieces.push({
        start,
        end: rest,
        value,
        flaw: blank ? (flaw === "nul" && pieces.length === 0 ? flaw : undefined) : "broken",
      });
      break;
    }
    pieces.push({ start: from, end: rest, value, flaw: pieces.length === 0 ? flaw : undefined });
    rest = from;
  }
  return pieces.toReversed();
};

/** Splits JSON Lines, as clients and crashes really leave them, into records. The last line needs no newline. */
export function* splitRecords(bytes: Uint8Array): Generator<Piece> {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(newline, start) + 1 || bytes.length;
    const value = parse(bytes.subarray(start, end));
    if (value === undefined) yield* salvage(bytes, start, end);
    else yield { start, end, value };
    start = end;
  }
}
