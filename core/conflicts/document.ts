import { assemble, type Block, isBlock, parseConflicts, type Segment, type SideKey, sideKeys } from "./blocks.ts";
import { bareLines, locate, type Passage, splitLines, withoutEnding } from "./lines.ts";

/** The three versions that git tried to merge. */
export interface Versions extends Readonly<Record<SideKey, string>> {
  /** Empty when both sides added the file. */
  readonly base: string;
  /** The same merge made again, with diff3 markers of `remergeMarkerSize`. */
  readonly remerged: string;
}

/** Too long to be mistaken for content. */
export const remergeMarkerSize = 41;

export interface ConflictedText {
  /** From the root of the work tree. */
  readonly path: string;
  readonly text: string;
  /** A file that is not UTF-8 is read as one character for each byte, and written back the same way. */
  readonly isUtf8: boolean;
  readonly markerSize: number | undefined;
  /** Undefined once the file was staged with its markers. */
  readonly versions: Versions | undefined;
}

interface View {
  readonly lines: ReadonlyArray<string>;
  readonly starts: ReadonlyMap<Block, number>;
}

export interface Document extends ConflictedText {
  readonly segments: ReadonlyArray<Segment>;
  readonly blocks: ReadonlyArray<Block>;
  /** The lines of the file as each side would have it, and where each block starts there. */
  readonly views: Readonly<Record<SideKey, View>>;
  /** The same for `versions.remerged`. */
  readonly remerged: Readonly<Record<SideKey, View>>;
}

const contextLines = 20;
const byteOrderMark = /^(\uFEFF|\xEF\xBB\xBF)/;

const comparable = (text: string): string => ["", ...bareLines(text), ""].join("\n");

const viewsOf = (segments: ReadonlyArray<Segment>): Document["views"] => {
  const viewOf = (side: SideKey): View => {
    const [lines, starts] = [new Array<string>(), new Map<Block, number>()];
    for (const segment of segments) {
      if (isBlock(segment)) starts.set(segment, lines.length);
      for (const line of bareLines(isBlock(segment) ? segment[side] : segment)) lines.push(line);
    }
    return { lines, starts };
  };
  return { ours: viewOf("ours"), theirs: viewOf("theirs") };
};

export const openDocument = (file: ConflictedText): Document => {
  const committed = { ours: comparable(file.versions?.ours ?? ""), theirs: comparable(file.versions?.theirs ?? "") };
  const isWholeSide = (side: SideKey, text: string): boolean => committed[side].includes(comparable(text));
  // An editor that saves with a byte order mark puts it before a marker on the first line.
  const mark = byteOrderMark.exec(file.text)?.[0] ?? "";
  const parsed = parseConflicts(file.text.slice(mark.length), { markerSize: file.markerSize, isWholeSide });
  // A block that a side committed, in a manual or a fixture, is content.
  const segments = parsed.map((segment) =>
    isBlock(segment) && sideKeys.some((side) => isWholeSide(side, segment.raw)) ? segment.raw : segment,
  );
  const remerged = parseConflicts(file.versions?.remerged ?? "", { markerSize: remergeMarkerSize });
  return {
    ...file,
    segments: [mark, ...segments],
    blocks: segments.filter(isBlock),
    views: viewsOf(segments),
    remerged: viewsOf(remerged),
  };
};

/** One side of a block, and the nearest lines of the file as that side has it. */
export const passageOf = ({ views }: Document, block: Block, side: SideKey, reach: number = contextLines): Passage => {
  const [file, lines] = [views[side].lines, bareLines(block[side])];
  const start = views[side].starts.get(block) ?? 0;
  const end = start + lines.length;
  return { before: file.slice(Math.max(start - reach, 0), start), lines, after: file.slice(end, end + reach) };
};

/** What the base had there. Git trims lines that both sides share off a block, and the base may cover those too. */
export const baseOf = (document: Document, block: Block): string | undefined => {
  if (block.base !== undefined || !document.versions) return block.base;
  const side = block.ours === "" ? "theirs" : "ours";
  const { lines, starts } = document.remerged[side];
  const passage = passageOf(document, block, side);
  const start = locate(lines, passage);
  if (start === undefined) return undefined;
  const end = start + passage.lines.length;
  const plain = (from: number, to: number): string =>
    lines
      .slice(from, to)
      .map((line) => `${line}\n`)
      .join("");
  let base: string | undefined;
  let at = start;
  for (const [other, from] of starts) {
    if (from > end) break;
    const to = from + bareLines(other[side]).length;
    if (from === to ? from < start : to <= start || from === end) continue;
    base = (base ?? "") + plain(at, from) + (other.base ?? "");
    at = to;
  }
  const whole = base === undefined ? undefined : base + plain(at, end);
  // A side that equals its base does not conflict, so the two merges must have paired the lines differently.
  return whole === block.ours || whole === block.theirs ? undefined : whole;
};

/** Git ends each side with a newline before the next marker. The file lacks its last one only if both sides do. */
const endsWithNewline = ({ versions, text }: Document): boolean =>
  (versions ? [versions.ours, versions.theirs] : [text]).some((version) => version === "" || version.endsWith("\n"));

/** The text that stands in for a block. A line of either side keeps its own ending, and a new one gets the block's. */
export const fit = (document: Document, block: Block, lines: ReadonlyArray<string>): string => {
  const known = splitLines(block.theirs + block.ours);
  const asWritten = new Map(known.map((line) => [withoutEnding(line), line]));
  const ending = (known.at(-1) ?? block.raw).endsWith("\r\n") ? "\r\n" : "\n";
  const text = lines.map((line) => asWritten.get(line) ?? line + ending).join("");
  return document.segments.at(-1) === block && !endsWithNewline(document) ? withoutEnding(text) : text;
};

export type Resolutions = ReadonlyMap<Block, ReadonlyArray<string>>;

/** The file with these blocks resolved. The others keep their markers, or take one side. */
export const resolved = (document: Document, resolutions: Resolutions, others: SideKey | "raw" = "raw"): string =>
  assemble(document.segments, (block) => {
    const lines = resolutions.get(block);
    return lines ? fit(document, block, lines) : block[others];
  });
