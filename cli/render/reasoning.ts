import type { Evidence } from "../../core/reasoning/anchors.ts";
import type { Checkpoint } from "../../core/reasoning/behind.ts";
import type { Thought } from "../../core/reasoning/reasoning-commit.ts";
import type { Notice } from "../../core/reasoning/reconcile.ts";
import { count, isoTime } from "../terminal/format.ts";
import { cyan, dim, lines, type Text, yellow } from "../terminal/text.ts";

export const short = (id: string): string => id.slice(0, 7);

export const thoughtJson = ({ text, intent, files, time }: Thought): Record<string, unknown> => ({
  text,
  intent,
  files,
  time: isoTime(time),
});

export const thoughtText = ({ text, intent, files }: Thought): Text => [
  "  - ",
  intent ? cyan("Intent: ") : "",
  text.replaceAll("\n", "\n    "),
  files.length > 0 ? dim(`  (${files.join(", ")})`) : "",
];

export const reasoningJson = (reasoning: ReadonlyArray<Checkpoint>): Record<string, unknown> => ({
  message: reasoning.length > 0 ? [...new Set(reasoning.map(({ message }) => message))].join("\n\n") : undefined,
  thoughts: reasoning.flatMap(({ thoughts, evidence }) => thoughts.map((each) => ({ ...thoughtJson(each), evidence }))),
  checkpoints: reasoning.map(({ id, message, time, madeOn, evidence }) => ({
    id,
    message,
    time: isoTime(time),
    madeOn,
    evidence,
  })),
});

/** A commit may have been rewritten several times, so these claim nothing of the first and the last. */
const evidenceWords: Readonly<Record<Exclude<Evidence, "bound">, string>> = {
  reflog: "by the reflog",
  "patch-id": "by a matching patch",
  lines: "by matching lines",
  split: "through a split",
  heuristic: "by author and time",
};

/** A message that agit made from the thoughts would only repeat them. */
const messageOf = ({ message, thoughts }: Checkpoint): string => {
  const [subject = "", , item] = message.split("\n");
  return item !== undefined && thoughts.some(({ text }) => `- ${text}`.startsWith(item)) ? subject : message;
};

/** A message that is just the code commit's subject, which stands above it, or a thought below it, is not repeated. */
export const checkpointLines = (checkpoint: Checkpoint, subject?: string): Array<Text> => {
  const { thoughts, madeOn, evidence } = checkpoint;
  const message = messageOf(checkpoint);
  const origin = evidence === "bound" ? "" : dim(`  (from ${short(madeOn)}, traced ${evidenceWords[evidence]})`);
  const isRepeat = evidence === "bound" && (message === subject || thoughts.some(({ text }) => text === message));
  return [...(isRepeat ? [] : [["  ", message.replaceAll(/\n(?!\n)/g, "\n  "), origin]]), ...thoughts.map(thoughtText)];
};

export const noticeText = (notice: Notice): Text => {
  switch (notice.kind) {
    case "amend":
      return lines([
        cyan("Detected git amend. Migrated memory to new hash."),
        `   Old git hash: ${short(notice.from)}`,
        `   New git hash: ${short(notice.to)}`,
        `   New neural hash: ${short(notice.reasoningCommit)}`,
      ]);
    case "rewrite":
      return cyan(`Detected rewritten git history. Migrated memory to ${count(notice.commits.length, "new commit")}.`);
    case "return":
      return cyan(`Restored ${count(notice.restored, "neural commit")}: the git commits are back.`);
    case "rewind":
      return lines([
        yellow(
          `Warning: Git history rewound. Snapped agit HEAD back to valid ancestor.${notice.ancestor ? ` (${short(notice.ancestor)})` : ""}`,
        ),
        `  ${notice.orphaned} orphaned neural commit(s) left as objects (not deleted).`,
        dim("  They come back by themselves when their commits do: see `git reflog`."),
      ]);
  }
};
