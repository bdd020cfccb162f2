import { spawnSync, type StdioOptions } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scratchEnvironment } from "../cli/tests/environment.ts";
import { binary } from "../cli/tests/harness.ts";

/** One line of the report. `ratio` is `measured / baseline`, from the same run, and lower is better. */
export interface Row {
  readonly work: string;
  readonly measured: string;
  readonly baseline: string;
  readonly ratio: number;
  /** Follows the ratio: `N`, `x`, `MB`. */
  readonly unit: string;
  readonly must?: number | undefined;
  readonly goal?: number | undefined;
}

export interface BenchOptions {
  /** Small inputs and few runs: it shows that the benchmark works, and its figures mean nothing. */
  readonly quick: boolean;
  readonly store: string;
}

export const benchFlags = {
  quick: { type: "boolean", default: false },
  store: { type: "string", default: "fs" },
} as const;

export const printRow = (cells: ReadonlyArray<string>): void => console.log(`| ${cells.join(" | ")} |`);

export type Group = (options: BenchOptions) => Promise<ReadonlyArray<Row>> | ReadonlyArray<Row>;

interface RunOptions {
  readonly cwd?: string;
  readonly input?: string;
  readonly env?: Record<string, string>;
  /** Its output is not wanted, and may be too large to hold. */
  readonly discard?: boolean;
}

/** A scratch home and git project. Its agent is `alice/shop`. */
export class Scratch implements Disposable {
  readonly root: string = mkdtempSync(join(tmpdir(), "agit-bench-"));
  readonly home: string = join(this.root, "home");
  readonly project: string = join(this.root, "shop");
  readonly env: Record<string, string | undefined>;

  constructor({ store }: BenchOptions) {
    const own = { AGIT_OWNER: "alice", AGIT_STORE: store, XDG_CACHE_HOME: join(this.root, "cache") };
    this.env = { ...scratchEnvironment(this.home), ...own };
    mkdirSync(this.home);
    mkdirSync(this.project);
    this.git(["init", "--quiet"]);
  }

  /** Runs a program to its end, which must be a success, and returns its output. */
  run(program: string, args: ReadonlyArray<string>, options: RunOptions = {}): Buffer {
    const { cwd = this.project, input, env, discard } = options;
    const stdio: StdioOptions = ["pipe", discard ? "ignore" : "pipe", "pipe"];
    const ran = spawnSync(program, args, { cwd, input, stdio, env: { ...this.env, ...env }, maxBuffer: Infinity });
    if (ran.status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${ran.error ?? ran.stderr}`);
    return discard ? Buffer.of() : ran.stdout;
  }

  agit(args: ReadonlyArray<string>, options?: RunOptions): string {
    return this.run(process.execPath, [binary, ...args], options).toString();
  }

  git(args: ReadonlyArray<string>, options?: RunOptions): string {
    return this.run("git", args, options).toString();
  }

  /** The baseline N. */
  readonly node = (): void => void this.run(process.execPath, ["-e", "0"]);

  [Symbol.dispose](): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const elapsed = (work: () => unknown): number => {
  const start = performance.now();
  work();
  return performance.now() - start;
};

export const percentile = (values: ReadonlyArray<number>, share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;

/** V8's code cache is rewritten on a command's first three runs. */
const warmUps = 4;

/** The median milliseconds of each piece of work. They take turns, so that drift hits all alike. `before` is not timed. */
export const medians = <Name extends string>(
  { quick }: BenchOptions,
  works: Readonly<Record<Name, (round: number) => unknown>>,
  before?: (round: number) => void,
): Record<Name, number> => {
  const samples = Object.entries<(round: number) => unknown>(works).map(([name, work]) => ({
    name,
    work,
    times: new Array<number>(),
  }));
  for (let round = 0; round < (quick ? 2 : warmUps + 15); round++) {
    before?.(round);
    for (const { work, times } of samples) times.push(elapsed(() => work(round)));
  }
  const found = samples.map(({ name, times }) => [name, percentile(times.slice(quick ? 0 : warmUps), 0.5)]);
  return Object.fromEntries(found) as Record<Name, number>;
};

export const ms = (time: number): string =>
  time < 10_000 ? `${time.toFixed(time < 20 ? 1 : 0)} ms` : `${(time / 1000).toFixed(1)} s`;

/** A row whose baseline is N, the time of `node -e 0`. */
export const againstNode = (work: string, time: number, node: number, must?: number, goal?: number): Row => ({
  work,
  measured: ms(time),
  baseline: `N = ${ms(node)}`,
  ratio: time / node,
  unit: "N",
  must,
  goal,
});
