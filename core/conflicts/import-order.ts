// Where the imports of two sides go among each other. Only a sort order that the file keeps can say.
import * as Arr from "effect/Array";
import * as Order from "effect/Order";
import type { Import } from "./import-syntax.ts";
import { type Passage, sameItems } from "./lines.ts";

type Lines = ReadonlyArray<string>;
type SortKey = (line: string, source: string) => string;

const isFrom = (line: string): number => Number(line.trimStart().startsWith("from "));

/** The orders that formatters keep imports in. */
const sortKeys: ReadonlyArray<SortKey> = [
  (line, source) => `${isFrom(line)}${source}`,
  (line, source) => `${isFrom(line)}${source.toLowerCase()}`,
  (_, source) => source.toLowerCase(),
  (line) => line.toLowerCase(),
  // rustfmt puts modules and functions before types.
  (_, source) => source.replaceAll(/::(?=[A-Z])/g, "::z~"),
];

/** Their standard formatters sort every group. */
const alwaysSorted = /\.(go|rs)$/;
/** In other languages, a shorter group is too often sorted by chance. */
const shortestProof = 4;

/** `merged` in the order that both sides keep in the whole group around the block, if they keep just one. */
export const inKeptOrder = (
  path: string,
  sides: ReadonlyArray<Passage>,
  merged: Lines,
  read: (line: string) => Import | undefined,
): Lines | undefined => {
  const isImport = (line: string): boolean => read(line) !== undefined;
  const groupOf = ({ before, lines, after }: Passage): Lines => [
    ...Arr.takeWhile(before.toReversed(), isImport).toReversed(),
    ...lines,
    ...Arr.takeWhile(after, isImport),
  ];
  const groups = sides.map(groupOf);
  if (!alwaysSorted.test(path) && groups.every(({ length }) => length < shortestProof)) return undefined;
  const [first, ...others] = sortKeys.flatMap((key) => {
    const sorted = (lines: Lines): Lines =>
      Arr.sortWith(lines, (line) => key(line, read(line)?.source ?? ""), Order.String);
    const lines = sorted(merged);
    const results = sides.map((side) => groupOf({ ...side, lines }));
    return [...groups, ...results].every((group) => sameItems(group, sorted(group))) ? [lines] : [];
  });
  return first && others.every((other) => sameItems(other, first)) ? first : undefined;
};
