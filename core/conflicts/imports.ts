// A three-way merge of import lines, for blocks in which the sides changed different ones.
import { assemble, type Block, type SideKey, sideKeys } from "./blocks.ts";
import { baseOf, type Document, passageOf } from "./document.ts";
import { inKeptOrder } from "./import-order.ts";
import { type Import, readImport } from "./import-syntax.ts";
import { bareLines, tokensOf } from "./lines.ts";

type Lines = ReadonlyArray<string>;
type Reader = (line: string) => Import | undefined;

/** One side's own lines in a block. */
interface Change {
  readonly lines: Lines;
  readonly added: Lines;
  /** The base had them and this side still does, so the other side took them out. */
  readonly lost: Lines;
  /** The whole file on this side. */
  readonly file: Lines;
}

interface Merge {
  readonly changes: ReadonlyArray<Change>;
  readonly merged: Lines;
  /** The file without the block. */
  readonly rest: Lines;
}

/** Whether the changes are independent: no name is bound twice, moved, left unused or left unbound. */
const areDisjoint = ({ changes, merged, rest }: Merge, read: Reader): boolean => {
  const namesOf = (lines: Lines): Lines => lines.flatMap((line) => read(line)?.names ?? []);
  const moduleOf = (line: string): string | undefined => read(line)?.module;
  const wordsOf = (lines: Lines): ReadonlySet<string> => new Set(lines.filter((line) => !read(line)).flatMap(tokensOf));
  const used = wordsOf(rest);
  const bound = namesOf([...merged, ...new Set(rest)]);
  const isEditOf = (line: string, other: string): boolean =>
    moduleOf(other) === moduleOf(line) && namesOf([other]).some((name) => namesOf([line]).includes(name));
  // A line may be edited, but is never dropped or moved: the rest of the merge may turn out to need it.
  const isNeeded = (line: string): boolean =>
    !merged.some((other) => isEditOf(line, other)) ||
    namesOf([line]).some((name) => !bound.includes(name) && (used.has(name) || read(line)?.isExport));
  const [ours = [], theirs = []] = changes.map(({ added }) => added.map(moduleOf));
  // Two imports of one module are joined, or given one alias, in a way that only a person knows.
  if (ours.some((module) => theirs.includes(module))) return false;
  return changes.every(({ added, lost, file }) => {
    const usedThere = wordsOf(file);
    const isSound = (name: string): boolean =>
      bound.indexOf(name) === bound.lastIndexOf(name) && (used.has(name) || !usedThere.has(name));
    return (
      ![...added, ...lost].some((line) => rest.includes(line)) && namesOf(added).every(isSound) && !lost.some(isNeeded)
    );
  });
};

/** When each side only edited lines where they stood, and not the same ones, no order has to be chosen. */
const editedInPlace = (base: Lines, sides: ReadonlyArray<Change>, read: Reader): Lines | undefined => {
  const isInPlace = ({ lines }: Change): boolean =>
    lines.length === base.length && lines.every((line, at) => read(line)?.module === read(base[at] ?? "")?.module);
  if (!sides.every(isInPlace)) return undefined;
  const edits = base.map((line, at) => new Set(sides.map(({ lines }) => lines[at]).filter((own) => own !== line)));
  return edits.some(({ size }) => size > 1) ? undefined : base.map((line, at) => [...(edits[at] ?? [])][0] ?? line);
};

const longestBlock = 200;

export const mergeImports = (document: Document, block: Block): Lines | undefined => {
  const { path, segments, versions } = document;
  // Which imports a file needs depends on how its other conflicts end.
  if (document.blocks.length > 1) return undefined;
  const passages = sideKeys.map((side) => passageOf(document, block, side, longestBlock));
  const all = passages.flatMap(({ lines }) => lines);
  const before = passages[0]?.before ?? [];
  const above = before.findLast((line) => /^\S/.test(line));
  const read: Reader = (line) => readImport(path, line, above);
  // A blank line parts two groups, and nothing says which of them an import of the other side belongs to.
  if (all.length > longestBlock || !all.every(read)) return undefined;
  // A Rust attribute applies to whichever line comes next.
  if (before.at(-1)?.trimStart().startsWith("#[")) return undefined;

  const baseText = baseOf(document, block);
  const base = bareLines(baseText ?? "");
  // Git trims lines that both sides share off a block, and the base may cover those too.
  const nearby = new Set(
    sideKeys
      .map((side) => passageOf(document, block, side, base.length))
      .flatMap((near) => [...near.before, ...near.lines, ...near.after]),
  );
  // A line of the base that neither side has here was changed or moved by both.
  if (baseText === undefined || !base.every((line) => nearby.has(line))) return undefined;

  const changeOf = (side: SideKey): Change => {
    const lines = bareLines(block[side]);
    const own = lines.filter((line) => all.indexOf(line) === all.lastIndexOf(line));
    const [added, lost] = [own.filter((line) => !base.includes(line)), own.filter((line) => base.includes(line))];
    return { lines, added, lost, file: bareLines(versions?.[side] ?? "") };
  };
  const [ours, theirs] = [changeOf("ours"), changeOf("theirs")];
  const kept = [...new Set(all)].filter((line) => !ours.lost.includes(line) && !theirs.lost.includes(line));
  const merged = editedInPlace(base, [ours, theirs], read) ?? inKeptOrder(path, passages, kept, read);
  const rest = bareLines(assemble(segments, () => ""));
  return merged && areDisjoint({ changes: [ours, theirs], merged, rest }, read) ? merged : undefined;
};
