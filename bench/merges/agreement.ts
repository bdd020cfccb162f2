import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Block } from "../../core/conflicts/blocks.ts";
import { type Document, resolved } from "../../core/conflicts/document.ts";
import { splitLines } from "../../core/conflicts/lines.ts";

/**
 * Whether the authors committed exactly these lines there: a diff against their file may touch neither the lines nor
 * the gaps at their two ends.
 */
export const authorsAgree = (
  document: Document,
  block: Block,
  lines: ReadonlyArray<string>,
  committed: string,
  scratch: string,
): boolean => {
  const answer = new Map([[block, lines]]);
  const segments = document.segments.slice(0, document.segments.indexOf(block));
  const start = splitLines(resolved({ ...document, segments }, answer, "ours")).length;
  const [proposed, theirs] = [join(scratch, "proposed"), join(scratch, "committed")];
  writeFileSync(proposed, resolved(document, answer, "ours"));
  writeFileSync(theirs, committed);
  const diff = spawnSync("git", ["diff", "--no-index", "--unified=0", "--patience", proposed, theirs], {
    maxBuffer: Infinity,
  });
  return [...diff.stdout.toString().matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].every(([, first, count = "1"]) => {
    const [from, length] = [Number(first), Number(count)];
    return length === 0
      ? from < start || from > start + lines.length
      : from + length - 1 <= start || from > start + lines.length;
  });
};
