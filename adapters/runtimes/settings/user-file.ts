// Edits to a file that belongs to the user. One that is broken is left as it is.
import { lstatSync, readFileSync, rmSync, statSync } from "node:fs";
import * as Effect from "effect/Effect";
import { Failure } from "../../../core/errors.ts";
import type { HookSetup } from "../../../core/runtime/runtime.ts";
import { rewriteFile } from "../../files.ts";

const byteOrderMark = "\uFEFF";

export interface Fault {
  readonly offset: number;
  readonly cause: string;
}

/** A user's file, and what would make it unsafe to edit. */
export interface UserFile {
  readonly file: string;
  faultIn(text: string): Fault | undefined;
}

export const attempt = <A>(verb: string, file: string, work: () => A): Effect.Effect<A, Failure> =>
  Effect.try({
    try: work,
    catch: (cause) =>
      new Failure({
        message: `Could not ${verb} ${file}: ${cause instanceof Error ? cause.message : String(cause)}`,
        fix: "Mend the file or its permissions, then run `agit setup` again",
        cause,
      }),
  });

export const load = Effect.fnUntraced(function* ({
  file,
  faultIn,
}: UserFile): Effect.fn.Return<{ readonly mark: string; readonly text: string | undefined }, Failure> {
  const content = yield* attempt("read", file, () =>
    statSync(file, { throwIfNoEntry: false })
      ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
      : undefined,
  );
  const mark = content?.startsWith(byteOrderMark) ? byteOrderMark : "";
  const text = content?.slice(mark.length);
  const fault = faultIn(text ?? "");
  if (fault) {
    const line = text?.slice(0, fault.offset).split("\n").length;
    return yield* new Failure({
      message: `${file} is broken at line ${line}: ${fault.cause}. It was left as it is.`,
      fix: "Mend that line, then run `agit setup` again",
    });
  }
  return { mark, text };
});

/** `change` gets and gives undefined for no file. */
export const edit = Effect.fnUntraced(function* (
  userFile: UserFile,
  change: (text: string | undefined) => string | undefined,
): Effect.fn.Return<HookSetup, Failure> {
  const { file } = userFile;
  const { mark, text } = yield* load(userFile);
  const next = yield* attempt("edit", file, () => change(text));
  if (next === text) return { file, changed: false };
  yield* attempt("write", file, () => {
    if (next === undefined && !lstatSync(file).isSymbolicLink()) rmSync(file);
    else rewriteFile(file, mark + (next ?? (file.endsWith(".toml") ? "" : "{}\n")));
  });
  return { file, changed: true };
});
