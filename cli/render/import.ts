import type { Settlement } from "../../core/settle/settle.ts";
import { fold } from "../terminal/fold.ts";
import { count } from "../terminal/format.ts";
import { table } from "../terminal/table.ts";
import { cyan, lines, type Text } from "../terminal/text.ts";
import { turnsGained } from "./settlement.ts";

interface Settled extends Settlement {
  readonly agent: string;
  readonly path: string;
}

export const isTurnless = ({ totalTurns, held, forgotten }: Settled): boolean =>
  totalTurns === 0 && held !== "turn" && !forgotten;

export const turnlessWarning = ({ path, session }: Settled): string =>
  `${path} has no turns. ${session ? `Its bytes are kept in ${session.name}.` : "Its bytes will be kept once it is idle."}`;

export const newTurnsOf = (settled: ReadonlyArray<Settled>): number =>
  settled.reduce((sum, { newTurns }) => sum + newTurns, 0);

/** The sessions that gained turns, if any did. */
export const gainsText = (settled: ReadonlyArray<Settled>, verbose: boolean): Text | undefined => {
  const gained = settled.filter(({ newTurns }) => newTurns > 0);
  if (gained.length === 0) return undefined;
  const refOf = ({ agent, session }: Settled): string => `${agent}@${session?.name}`;
  const { listed, more } = fold(gained, verbose);
  const agents = new Set(gained.map(({ agent }) => agent));
  const where = agents.size === 1 ? [...agents].join("") : `${agents.size} agents. \`agit sessions --all\` lists them`;
  return lines([
    ...table(listed.map((each) => [cyan(refOf(each)), turnsGained(each)])),
    ...more,
    `Recorded ${count(newTurnsOf(gained), "turn")} of ${count(new Set(gained.map(refOf)).size, "session")} in ${where}.`,
  ]);
};

/** What an import kept without a turn, or left for later. */
export const leftOverNotes = (settled: ReadonlyArray<Settled>, warnedOf: ReadonlyArray<Settled>): Array<string> => {
  const warned = new Set(warnedOf);
  const turnless = settled.filter((each) => isTurnless(each) && each.newEntries > 0 && !warned.has(each)).length;
  const inFlight = settled.filter(({ held }) => held === "turn").length;
  return [
    turnless > 0 &&
      `Also kept ${count(turnless, "transcript")} with no turns, which \`agit sessions --empty\` includes.`,
    inFlight > 0 && `Left for later: ${count(inFlight, "turn")} in flight, until ended or idle for ten minutes.`,
  ].filter((note) => note !== false);
};
