import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type { Displaced } from "../../../core/share/give-way.ts";
import type { Pulled } from "../../../core/share/pull.ts";
import { type Remote, shown } from "../../../core/share/remotes.ts";
import { amountText } from "../../render/push.ts";
import type { CommandError } from "../../shell/command.ts";
import { explain, type Explanation, QuietExit } from "../../shell/failure.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { fold } from "../../terminal/fold.ts";
import { Output } from "../../terminal/output.ts";
import { table } from "../../terminal/table.ts";
import { cyan, dim, green, lines, type Text } from "../../terminal/text.ts";

const mergeCommand = ({ branch, renamedTo }: Displaced): string => `agit merge ${renamedTo} --into ${branch}`;

const displacedText = (displaced: Displaced): Text => {
  const [theirs, ours] = [cyan(displaced.branch), cyan(displaced.renamedTo)];
  return {
    diverged: [
      theirs,
      " has diverged. The published side keeps the name, and yours is now ",
      ours,
      ". To join them:\n  ",
      mergeCommand(displaced),
    ],
    unrelated: [theirs, " is another session on the remote, so yours is now ", ours, "."],
    superseded: [
      theirs,
      " has all of your turns already. Your own copy is kept as ",
      ours,
      ", and is not pushed unless it grows.",
    ],
  }[displaced.relation];
};

const worstOf = ({ main, refused: [refused], displaced }: Pulled): Explanation | undefined => {
  if (main.failure) return explain(Cause.fail(main.failure));
  if (refused) return { code: 7, message: `${refused.branch} was refused: ${refused.problem}.` };
  const diverged = displaced.find(({ relation }) => relation === "diverged");
  return diverged && { code: 4, message: `${diverged.branch} has diverged.`, fix: mergeCommand(diverged) };
};

/** Prints what a pull or a clone did, and ends with the exit code of the worst that it met. */
export const reportPull = Effect.fnUntraced(function* (
  pulled: Pulled,
  remote: Remote,
  more: { readonly json: object; readonly heading?: Text },
): Effect.fn.Return<void, CommandError, Output | GlobalFlags> {
  const output = yield* Output;
  const { gains, displaced, refused, forgotten, main } = pulled;
  const error = worstOf(pulled);
  const folded = fold(gains, (yield* GlobalFlags).verbose);
  const rows = [
    ...folded.listed.map(({ name, turns, entries, isNew }) => [
      cyan(name),
      entries > 0 ? `+${amountText(name, turns, entries)}` : "",
      isNew ? green("new") : "",
    ]),
    ...(main.moved ? [[cyan("main"), "shared files"]] : []),
  ];
  const diverged = displaced.filter(({ relation }) => relation === "diverged");
  const quiet = refused.length > 0 || main.failure ? "Nothing was pulled" : `${remote.name} has no new context`;
  yield* output.result(
    {
      ...more.json,
      remote: shown(remote),
      pulled: gains.map(({ name, turns, entries, isNew }) => ({ branch: name, turns, entries, isNew })),
      main: { moved: main.moved, problem: main.failure?.message ?? main.blocked },
      renamed: displaced.map(({ branch, renamedTo, relation }) => ({ branch, renamedTo, relation })),
      merges: diverged.map(mergeCommand),
      refused,
      forgotten,
      error,
    },
    lines([
      ...(more.heading ? [more.heading] : rows.length === 0 ? [quiet] : []),
      ...table(rows),
      ...folded.more,
      ...displaced.map(displacedText),
    ]),
  );
  if (forgotten.length > 0)
    yield* output.note(dim(`Left on ${remote.name}, as forgotten here: ${forgotten.join(", ")}`));
  if (main.blocked) yield* output.warn(`The checkout of main lags, since it has edits: ${main.blocked}`);
  yield* Effect.forEach(refused, ({ branch, problem }) =>
    output.warn([cyan(branch), ` was refused, and none of it taken: ${problem}.`]),
  );
  if (main.failure) return yield* main.failure;
  if (error) return yield* new QuietExit(error);
});
