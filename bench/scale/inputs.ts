import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BenchOptions, Scratch } from "../measure.ts";
import { GrowingSession, megabyte } from "../sessions.ts";

/** Fills a scratch home with transcripts, and returns the one that the commands work on. It has ten turns or more. */
export type Input = (scratch: Scratch, options: BenchOptions) => GrowingSession;

const withTurns = (scratch: Scratch, turns: number, bytes?: number): GrowingSession => {
  const session = new GrowingSession(scratch);
  while (session.turns < turns) session.addTurn(bytes);
  return session;
};

export const inputs: Readonly<Record<string, Input>> = {
  small: (scratch) => withTurns(scratch, 10),
  sessions: (scratch, { quick }) => {
    for (let number = 2; number <= (quick ? 20 : 10_000); number++) {
      const session = new GrowingSession(scratch, number);
      session.addTurn(6000);
      session.idle();
    }
    return withTurns(scratch, 10);
  },
  turns: (scratch, { quick }) => withTurns(scratch, quick ? 20 : 10_000, 12_000),
  bytes: (scratch, { quick }) => withTurns(scratch, 10).growTo((quick ? 2 : 1000) * megabyte),
  line: (scratch, { quick }) => {
    const session = withTurns(scratch, 9);
    session.addLongLine((quick ? 1 : 50) * 2 ** 20);
    return session;
  },
};

export const headings: Readonly<Record<string, string>> = {
  small: "10 turns",
  sessions: "10,000 sessions",
  turns: "10,000 turns",
  bytes: "1 GB session",
  line: "50 MiB line",
};

/** A commit for `why` to be asked about, and a file to share. */
export const addCode = (scratch: Scratch): void => {
  writeFileSync(join(scratch.project, "AGENTS.md"), "Prefer small commits.\n");
  scratch.git(["add", "--all"]);
  scratch.git(["commit", "--quiet", "--message", "Start"]);
};
