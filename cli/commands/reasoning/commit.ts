import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { commitReasoning } from "../../../core/reasoning/commit.ts";
import { short, thoughtJson } from "../../render/reasoning.ts";
import { defineCommand } from "../../shell/command.ts";
import { toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { lines, yellow } from "../../terminal/text.ts";
import { tell, tellWhatGitDid } from "./notices.ts";

export const command = defineCommand({
  description: "With nothing staged it makes no git commit, and binds the thoughts to HEAD.",
  params: {
    paragraphs: Flag.String("message").pipe(
      Flag.withAlias("m"),
      Flag.withMetavar("TEXT"),
      Flag.withDescription("The message; by default it is made from the pending thoughts"),
      Flag.atLeast(0),
    ),
    all: Flag.withAlias(toggle("all", "Also commit the unstaged changes to tracked files"), "a"),
    force: toggle("force", "Go on although other commits changed files that the thoughts mention"),
    contextOnly: toggle("context-only", "Bind to HEAD, and leave what is staged alone"),
  },
  examples: [
    ['agit commit -m "Add user authentication"', "Commit the staged files with the pending thoughts"],
    ['agit commit -am "Fix the cart"', "Commit every change to a tracked file"],
    ["agit commit --context-only", "Only bind the thoughts to HEAD"],
  ],
  run: Effect.fnUntraced(function* ({ paragraphs, all, force, contextOnly }) {
    yield* tellWhatGitDid;
    const given = paragraphs.length > 0 ? paragraphs.join("\n\n") : undefined;
    const { notices, ...committed } = yield* commitReasoning({ message: given, all, force, contextOnly });
    const { codeCommit, reasoningCommit, message, thoughts, madeCodeCommit, added } = committed;
    yield* tell(notices);
    const code = yellow(short(codeCommit));
    yield* (yield* Output).result(
      { ...committed, thoughts: thoughts.map(thoughtJson) },
      lines([
        madeCodeCommit
          ? ["Made git commit ", code, `: ${message.split("\n", 1)[0]}`]
          : [
              `${contextOnly ? "Context only" : all ? "No tracked file has changed" : "Nothing is staged"}, so no git commit was made.`,
            ],
        thoughts.length === 0
          ? `No thoughts were pending, so reasoning commit ${short(reasoningCommit)} ${added ? "gains" : "holds"} only the message.`
          : [
              `${added ? "Added" : "Bound"} ${count(thoughts.length, "thought")} to ${added ? "the reasoning of " : ""}`,
              madeCodeCommit ? "it" : ["HEAD (", code, ")"],
              `, as reasoning commit ${short(reasoningCommit)}.`,
            ],
      ]),
    );
  }),
});
