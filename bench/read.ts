import { againstNode, type BenchOptions, type Group, medians, type Row, Scratch } from "./measure.ts";
import { GrowingSession } from "./sessions.ts";

const timeAll = (
  options: BenchOptions,
  scratch: Scratch,
  input: string,
  commands: ReadonlyArray<string>,
): Array<Row> => {
  const works = Object.fromEntries(
    commands.map((command) => [command, (): string => scratch.agit(command.split(" "))]),
  );
  const times = medians<string>(options, { node: scratch.node, ...works });
  return commands.map((command) => againstNode(`${command}, ${input}`, times[command] ?? 0, times["node"] ?? 0, 5, 3));
};

const manySessions = (options: BenchOptions): Array<Row> => {
  using scratch = new Scratch(options);
  for (let number = 1; number <= (options.quick ? 50 : 10_000); number++) {
    const session = new GrowingSession(scratch, number);
    session.addTurn(6000);
    session.idle();
  }
  scratch.agit(["import"]);
  return timeAll(options, scratch, "10,000 sessions", [
    "sessions",
    "sessions --json",
    "sessions -n 50",
    "show @",
    "stats",
  ]);
};

const manyTurns = (options: BenchOptions): Array<Row> => {
  using scratch = new Scratch(options);
  const session = new GrowingSession(scratch);
  while (session.turns < (options.quick ? 50 : 10_000)) session.addTurn(12_000);
  scratch.agit(["import", session.idle().path, "--into", "exp"]);
  return timeAll(options, scratch, "10,000 turns", ["log exp -n 50", "view exp -n 50", "show exp#25", "show exp#-1"]);
};

export const rows: Group = (options) => [...manySessions(options), ...manyTurns(options)];
