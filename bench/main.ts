// npm run bench -- [GROUP...] [--quick] [--store level]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { benchFlags, type Group, printRow, type Row } from "./measure.ts";

const groups: Readonly<Record<string, () => Promise<{ readonly rows: Group }>>> = {
  check: () => import("./check.ts"),
  doctor: () => import("./doctor.ts"),
  hook: () => import("./hook.ts"),
  import: () => import("./import.ts"),
  read: () => import("./read.ts"),
  reasoning: () => import("./reasoning.ts"),
  ship: () => import("./ship.ts"),
  search: () => import("./search.ts"),
  snapshot: () => import("./snapshot.ts"),
  why: () => import("./why.ts"),
  edit: () => import("./edit.ts"),
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: benchFlags });

const figure = (value: number | undefined, unit: string): string =>
  value === undefined ? "" : `${value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0)}${unit === "x" ? "" : " "}${unit}`;

const verdict = ({ ratio, must, goal }: Row): string => {
  if (must === undefined) return "";
  return ratio > must ? "MISSED" : goal !== undefined && ratio <= goal ? "goal met" : "met";
};

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${values.store} store\n`);
printRow(["work", "measured", "baseline", "result", "must reach", "goal", ""]);
printRow(["---", "--:", "---", "--:", "--:", "--:", "---"]);
for (const name of positionals.length > 0 ? positionals : Object.keys(groups)) {
  const load = groups[name];
  if (!load) throw new Error(`There is no group ${name}, only ${Object.keys(groups).join(", ")}.`);
  for (const row of await (await load()).rows(values)) {
    const { work, measured, baseline, ratio, unit, must, goal } = row;
    printRow([work, measured, baseline, figure(ratio, unit), figure(must, unit), figure(goal, unit), verdict(row)]);
  }
}
