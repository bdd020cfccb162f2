import type { Withheld } from "../../core/share/outgoing.ts";
import type { Leaving, PushPlan } from "../../core/share/push.ts";
import { shown } from "../../core/share/remotes.ts";
import { fold } from "../terminal/fold.ts";
import { byteSize, count } from "../terminal/format.ts";
import { table } from "../terminal/table.ts";
import { bold, cyan, dim, lines, type Text, yellow } from "../terminal/text.ts";

export const leavingJson = ({ session, from, to, turns, bytes, masked, isNew, asHistory }: Leaving): object => ({
  branch: session.name,
  entries: to - from + 1,
  turns,
  bytes,
  masked,
  isNew,
  asHistory,
});

/** What a branch gained or would send, in its own unit. */
export const amountText = (branch: string, turns: number, entries: number): string =>
  branch.startsWith("reasoning/")
    ? count(entries, "reasoning commit")
    : turns > 0
      ? count(turns, "turn")
      : count(entries, "entry", "entries");

const leavingRow = ({ session, from, to, turns, bytes, masked, isNew, asHistory }: Leaving): Array<Text> => [
  cyan(session.name),
  amountText(session.name, turns, to - from + 1),
  byteSize(bytes),
  masked > 0 ? count(masked, "mask") : dim("no masks"),
  [isNew ? yellow("new") : "", isNew && asHistory ? ", " : "", asHistory ? "as the history of another" : ""],
];

const totalText = (leaving: ReadonlyArray<Leaving>): string => {
  const total = (key: "turns" | "bytes" | "masked"): number => leaving.reduce((sum, each) => sum + each[key], 0);
  return `In all: ${count(total("turns"), "turn")}, ${byteSize(total("bytes"))}, ${count(total("masked"), "mask")}`;
};

export const planText = ({ remote, leaving, main }: PushPlan, width: number, verbose: boolean): Text => {
  // What the user is about to be asked about comes first.
  const { listed, more } = fold(
    leaving.toSorted((a, b) => Number(b.isNew) - Number(a.isNew)),
    verbose,
  );
  const files = main?.commits ? [[cyan("main"), count(main.commits, "commit"), "", "", "shared files"]] : [];
  const rows = table([...listed.map(leavingRow), ...files], { width: width - 2, shrink: 0, alignRight: [2] });
  return lines([
    ["To ", bold(remote.name), dim(` (${shown(remote).url})`)],
    ...[...rows, ...more].map((row) => ["  ", row]),
    ...(more.length > 0 ? [totalText(leaving)] : []),
  ]);
};

/** What a push must ask about, or nothing. */
export const unseenText = ({ leaving }: PushPlan, snapshots: number): string => {
  const sessions = leaving.filter(({ isNew }) => isNew).length;
  return [sessions > 0 && count(sessions, "session"), snapshots > 0 && count(snapshots, "code snapshot")]
    .filter(Boolean)
    .join(" and ");
};

export const withheldText = ({ branch, reason, detail = "" }: Withheld, remote: string): Text => {
  const own = detail === branch;
  const pullFirst = `${remote} has moved on there. Run \`agit pull\` first.`;
  const why = {
    behind: pullFirst,
    diverged: pullFirst,
    private: `${own ? "it" : `it rests on ${detail}, which`} is private. \`agit private ${detail} --undo\` lets it go.`,
    secret: `${own ? "it" : `it rests on ${detail}, which`} was published with a value that is masked now, and its commits cannot change. If ${remote} has them, \`agit pull\` first; if the value is no secret, \`agit redact --allow\`.`,
    rejected: `${remote} refused it: ${detail}`,
  }[reason];
  return [cyan(branch), " was not pushed: ", why];
};
