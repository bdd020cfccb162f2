// npm run bench:scale -- [INPUT...] [--quick] [--store level]
import { parseArgs } from "node:util";
import { type BenchOptions, benchFlags, elapsed, percentile, printRow, Scratch } from "../measure.ts";
import { addCode, headings, type Input, inputs } from "./inputs.ts";
import { type Work, worksOn } from "./works.ts";

/** The first three runs of a command save its code cache. */
const [warmUps, rounds] = [3, 3];
/** Work that takes this many milliseconds is run only twice. */
const slow = 2000;

/** The median time of a piece of work, in N. */
const measure = async (scratch: Scratch, { once, before, run }: Work): Promise<number> => {
  const [times, starts]: [Array<number>, Array<number>] = [[], []];
  do {
    before?.(times.length);
    starts.push(elapsed(scratch.node), elapsed(scratch.node));
    const start = performance.now();
    await run(times.length);
    times.push(performance.now() - start);
  } while (times.length < (once ? 1 : warmUps + rounds) && (times[1] ?? 0) < slow);
  return percentile(once ? times : times.slice(1).slice(-rounds), 0.5) / percentile(starts, 0.5);
};

const measureAll = async (input: Input, options: BenchOptions): Promise<Map<string, number>> => {
  using scratch = new Scratch(options);
  addCode(scratch);
  const results = new Map<string, number>();
  for await (const work of worksOn(scratch, input(scratch, options))) {
    results.set(work.label, await measure(scratch, work));
    console.error(`${work.label}: ${results.get(work.label)?.toFixed(1)} N`);
  }
  return results;
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: benchFlags });
const names = positionals.length > 0 ? positionals : Object.keys(inputs);
const columns: Array<Map<string, number>> = [];
for (const name of names) {
  const input = inputs[name];
  if (!input) throw new Error(`There is no input ${name}, only ${Object.keys(inputs).join(", ")}.`);
  columns.push(await measureAll(input, values));
}

const inN = (ratio: number = Number.NaN): string => ratio.toFixed(ratio < 20 ? 1 : 0);
printRow([`in N, ${values.store} store`, ...names.map((name) => headings[name] ?? name)]);
printRow(["---", ...names.map(() => "--:")]);
for (const label of columns[0]?.keys() ?? []) printRow([label, ...columns.map((column) => inN(column.get(label)))]);
