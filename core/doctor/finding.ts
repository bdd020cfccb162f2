import type { AgitError } from "../errors.ts";
import type { Entry } from "../sessions/entry.ts";
import type { ViewInvariant } from "./invariants.ts";

export interface Finding {
  /**
   * Besides the VIEW's three: sessions can be found by name (`directory`), git is what the log projects (`git`), no turn
   * is on main (`main`), only the owner can read the log (`permissions`), and no `forget` is half done (`forgotten`).
   */
  readonly invariant: ViewInvariant | "directory" | "git" | "main" | "permissions" | "forgotten";
  /** For people: a turn such as `exp#3`, a session, a stream or a path. */
  readonly where: string;
  readonly problem: string;
  readonly mend: string;
  /** The entry's id, when its header can be read. */
  readonly entry?: string | undefined;
  /** Where in the log. */
  readonly stream?: string | undefined;
  readonly version?: number | undefined;
  /** Records are lost or altered, which may be the cause of other findings. */
  readonly loss?: boolean | undefined;
}

export const repairCommand = "agit doctor --repair";

export const inGit = (where: string, problem: string, mend: string = repairCommand): Finding => ({
  invariant: "git",
  where,
  problem,
  mend,
});

/** An error that names its own fix, such as a lock or a full disk, is no loss. */
export const unreadableStore = ({ message, fix }: AgitError): Finding => ({
  invariant: "append-only",
  where: "the store",
  problem: message,
  mend: fix ?? repairCommand,
  loss: fix === undefined,
});

/** A turn by its ref, and any other entry by the turn that it follows. */
export const describeEntry = (session: string, entry: Entry | undefined, version: number): string => {
  if (!entry) return `${session}, entry ${version}`;
  if (entry.kind === "turn") return `${session}#${entry.turns}`;
  return entry.turns === 0 ? `${session}, ${entry.kind} entry` : `${session}, ${entry.kind} after #${entry.turns}`;
};
