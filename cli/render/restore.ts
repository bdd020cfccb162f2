import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import { caps } from "../../core/snapshots/capture.ts";
import type { Change, LeftReason, Restoration } from "../../core/snapshots/restore.ts";
import type { Difference } from "../../core/snapshots/states.ts";
import { count } from "../terminal/format.ts";
import { Output } from "../terminal/output.ts";
import { green, red, type Text, yellow } from "../terminal/text.ts";

const mebibytes = (bytes: number): string => `${bytes / 2 ** 20} MiB`;

const reasons: Readonly<Record<LeftReason, string>> = {
  ignored: "ignored by git, then or now",
  repository: "in another repository",
  large: `over a snapshot's cap of ${mebibytes(caps.file)} a file`,
  many: `beyond a snapshot's cap of ${count(caps.files, "file")} and ${mebibytes(caps.bytes)}`,
  unreadable: "not a file that agit can read and write",
  twin: "one file under two spellings of its name",
  lost: "its copy was lost when the log was damaged",
  secret: "kept back from the push, as secret",
  unrelated: "changed between turns, by somebody else",
  blocked: "a file that stays is in the way",
  masked: "the snapshot has secrets masked, and rewind --force writes it so",
};

/** A name on one line, whatever it holds. */
export const shownPath = (path: string): string => (/[\p{Cc}\p{Cs}"]/u.test(path) ? JSON.stringify(path) : path);

export const actionOf = ({ from, to }: Difference): "add" | "delete" | "modify" =>
  to ? (from ? "modify" : "add") : "delete";

const colours = { add: green, delete: red, modify: yellow };

export const changeText = (change: Change): Text => [
  "  ",
  colours[actionOf(change)](actionOf(change).padEnd(7)),
  shownPath(change.path),
  change.foreign ? red("  (edited by somebody else)") : "",
  change.to?.masked ? yellow("  (masked: not the original)") : "",
];

export const leftJson = (left: Restoration["left"]): Array<object> =>
  Array.from(left, ([path, reason]) => ({ path, reason }));

export const restorationJson = ({ changes, left }: Restoration): object => ({
  changes: changes.map((change) => ({
    path: change.path,
    action: actionOf(change),
    foreign: change.foreign,
    masked: change.to?.masked === true,
  })),
  left: leftJson(left),
});

const mostNamed = 10;

export const warnOfLeft = Effect.fnUntraced(function* (
  opening: string,
  left: Restoration["left"],
): Effect.fn.Return<void, never, Output> {
  for (const group of Object.values(Arr.groupBy(left, ([, reason]) => reason))) {
    const named = group.slice(0, mostNamed).map(([path]) => shownPath(path));
    const more = group.length > mostNamed ? ` and ${group.length - mostNamed} more (--json lists all)` : "";
    yield* (yield* Output).warn(`${opening} (${reasons[group[0][1]]}): ${named.join(", ")}${more}`);
  }
});
