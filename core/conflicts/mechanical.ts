// Blocks whose answer follows from the text alone. When in doubt there is no answer.
import type { Block } from "./blocks.ts";
import { baseOf, type Document } from "./document.ts";
import { mergeImports } from "./imports.ts";
import { bareLines, isBlank, sameItems } from "./lines.ts";

export interface Mechanical {
  readonly rule: "identical" | "whitespace" | "imports";
  readonly lines: ReadonlyArray<string>;
  readonly why: string;
  readonly confidence: number;
}

/** In these, indentation is only layout. */
const freeLayout = /\.([cm]?[jt]sx?|jsonc?|go|rs|java|kt|c|h|cc|cpp|hpp|cs|swift|php|css|scss|less|sql|toml|txt)$/;

/** Space inside quotes is content, and so is the space that parts two words or two signs. */
const pieces = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|[\p{L}\p{N}_$]+|[-+*/%<>=!&|^:?.]+|\S/gu;

const withoutLayout = (path: string, line: string): string => {
  const content = (line.match(pieces) ?? []).join(" ");
  if (freeLayout.test(path)) return content;
  return /\.pyi?$/.test(path) ? (/^\s*(?=\S)/.exec(line)?.[0] ?? "") + content : line.trimEnd();
};

/** The side that changed the base's spacing. If both did, or the lines are new, nothing says which a person wants. */
const respaced = (document: Document, block: Block): ReadonlyArray<string> | undefined => {
  const substance = (lines: ReadonlyArray<string>): Array<string> =>
    lines.map((line) => withoutLayout(document.path, line));
  const [ours, theirs] = [bareLines(block.ours), bareLines(block.theirs)];
  if (!sameItems(substance(ours), substance(theirs))) return undefined;
  const base = new Set(bareLines(baseOf(document, block) ?? "").filter((line) => !isBlank(line)));
  const keepsOld = (side: ReadonlyArray<string>): boolean =>
    side.some((line, index) => ours[index] !== theirs[index] && base.has(line));
  if (keepsOld(ours) === keepsOld(theirs)) return undefined;
  return keepsOld(ours) ? theirs : ours;
};

export const resolveMechanically = (document: Document, block: Block): Mechanical | undefined => {
  if (block.ours === block.theirs) {
    return { rule: "identical", lines: bareLines(block.ours), why: "Both sides made the same change.", confidence: 1 };
  }
  const spaced = respaced(document, block);
  if (spaced) {
    const why = "The sides differ only in spacing, and the one that changed it is kept.";
    return { rule: "whitespace", lines: spaced, why, confidence: 0.9 };
  }
  const lines = mergeImports(document, block);
  const why = "The sides changed different imports, and both changes are kept.";
  return lines && { rule: "imports", lines, why, confidence: 0.8 };
};
