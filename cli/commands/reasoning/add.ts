import * as Argument from "effect/cli/Argument";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { InvalidInput } from "../../../core/errors.ts";
import { stagePaths } from "../../../core/reasoning/thoughts.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { tellWhatGitDid } from "./notices.ts";

export const command = defineCommand({
  params: {
    paths: Argument.variadic(argument("path", "A file, a folder or any of git's pathspecs")),
    all: Flag.withAlias(toggle("all", "Stage every change; with no path, in the whole work tree"), "A"),
    update: Flag.withAlias(toggle("update", "The same, but only for tracked files"), "u"),
  },
  examples: [
    ["agit add .", "Stage everything in this folder"],
    ["agit add -A", "Stage everything in the repository"],
    ["agit add src/auth.rs", "Stage one file"],
  ],
  run: Effect.fnUntraced(function* ({ paths, all, update }) {
    const output = yield* Output;
    if (all && update) return yield* new InvalidInput({ message: "Give --all or --update, not both." });
    const sweep = all ? "all" : update ? "update" : undefined;
    const staged = yield* stagePaths(paths, sweep);
    yield* tellWhatGitDid;
    if (paths.length === 0 && !sweep)
      yield* output.note("Nothing specified, nothing added. `agit add .` stages this folder.");
    return yield* output.result({ staged }, `${count(staged.length, "file")} staged.`);
  }),
});
