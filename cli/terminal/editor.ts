import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { gitText } from "../../adapters/git/process.ts";
import { withScratchFolder } from "../../adapters/scratch.ts";
import { Failure, type GitError } from "../../core/errors.ts";

/** Opens the text in the editor that git would use. */
export const editText = Effect.fnUntraced(function* (
  text: string,
  fileName: string,
): Effect.fn.Return<string, Failure | GitError> {
  const editor = yield* gitText(["var", "GIT_EDITOR"], { cwd: process.cwd(), as: "user" });
  const edit = (path: string): string => {
    writeFileSync(path, text);
    // Standard output may be a pipe that waits for the result, so the editor draws on standard error.
    const { status, error } = spawnSync(`${editor} "${path}"`, { shell: true, stdio: [0, 2, 2] });
    if (status !== 0) throw error ?? new Error(`it exited ${status}`);
    return new TextDecoder().decode(readFileSync(path));
  };
  return yield* withScratchFolder((folder) =>
    Effect.try({
      try: () => edit(join(folder, fileName)),
      catch: (cause) => new Failure({ message: `The editor \`${editor}\` failed: ${(cause as Error).message}`, cause }),
    }),
  );
});
