import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { onDisk } from "../../../adapters/files.ts";
import { type AgitError, Failure, InvalidInput, Precondition } from "../../../core/errors.ts";
import { recordedTurns, turnJson } from "../../../core/export/conversation.ts";
import { titleMarkdown, turnMarkdown } from "../../../core/export/markdown.ts";
import { nativeFiles } from "../../../core/export/native.ts";
import { checkWholeTurns, type Resolved, withRef } from "../../../core/refs/resolve.ts";
import { formatRef } from "../../../core/refs/syntax.ts";
import type { Secrets } from "../../../core/secrets/secrets.ts";
import type { Reading } from "../../../core/sessions/records.ts";
import { defineCommand } from "../../shell/command.ts";
import { optionalArgument, optionalFlag } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";

type Document = Stream.Stream<string, AgitError, Reading | Secrets>;

const documents: Readonly<Record<"markdown" | "html" | "json", (ref: Resolved) => Document>> = {
  markdown: (ref) =>
    Stream.concat(Stream.make(titleMarkdown(formatRef(ref))), Stream.map(recordedTurns(ref), turnMarkdown)),
  html: (ref) => Stream.unwrap(Effect.promise(async () => (await import("../../web/export.ts")).htmlDocument(ref))),
  json: (ref) =>
    Stream.make(`{"ref":${JSON.stringify(formatRef(ref))},"turns":[`).pipe(
      Stream.concat(
        Stream.map(recordedTurns(ref), (turn, index) => `${index > 0 ? "," : ""}\n${JSON.stringify(turnJson(turn))}`),
      ),
      Stream.concat(Stream.make("\n]}\n")),
    ),
};

type Content<R> = Stream.Stream<Uint8Array, AgitError, R>;

const writeTo = <R>(content: Content<R>, file: string, flags: "w" | "wx"): Effect.Effect<void, AgitError, R> =>
  Effect.acquireUseRelease(
    onDisk(() => openSync(file, flags, 0o600)),
    (descriptor) => Stream.runForEach(content, (bytes) => onDisk(() => writeFileSync(descriptor, bytes))),
    (descriptor) => Effect.sync(() => closeSync(descriptor)),
  );

/** Writes to a file, or to stdout when there is none. A file appears, or replaces another, only once it is whole. */
const deliver = Effect.fnUntraced(function* <R>(
  content: Content<R>,
  file: string | undefined,
): Effect.fn.Return<void, AgitError, R | Output> {
  if (file === undefined) return yield* (yield* Output).bytes(content);
  const old = yield* onDisk(() => statSync(file, { throwIfNoEntry: false }));
  // A pipe or a device is written to, and never replaced.
  if (old && !old.isFile()) return yield* writeTo(content, file, "w");
  const target = yield* onDisk(() => (old ? realpathSync(file) : join(realpathSync(dirname(file)), basename(file))));
  const draft = `${target}.${process.pid}.tmp`;
  return yield* writeTo(content, draft, "wx").pipe(
    Effect.andThen(onDisk(() => renameSync(draft, target))),
    Effect.ensuring(Effect.sync(() => rmSync(draft, { force: true }))),
  );
});

const exportNative = Effect.fnUntraced(function* (
  ref: Resolved,
  file: string | undefined,
  folder: string | undefined,
): Effect.fn.Return<void, AgitError, Reading | Output> {
  const output = yield* Output;
  yield* checkWholeTurns(ref, "The native format");
  const files = yield* nativeFiles(ref.line, ref.turn);
  for (const { name } of files.filter(({ partial }) => partial)) {
    const remedy = `For a file that a client opens: agit resume ${ref.branch} --no-launch`;
    yield* output.warn(`${name} was resumed on another machine, and lacks its beginning. ${remedy}`);
  }
  if (folder === undefined) {
    const transcripts = files.filter(({ role }) => role === "transcript");
    yield* deliver(
      Stream.flatMap(Stream.fromIterable(transcripts), ({ content }) => content),
      file,
    );
    if (files.length > 1)
      yield* output.note(`This session has ${files.length} files; --folder DIR writes each by itself.`);
    return;
  }
  const taken = files.find(({ name }) => existsSync(join(folder, name)));
  if (taken) {
    const message = `${folder} already holds ${taken.name}, so nothing was written.`;
    return yield* new Precondition({ message, fix: "Choose another folder." });
  }
  for (const { name, content } of files) {
    // A fetched entry may call its file anything.
    const path = join(folder, name);
    if (!path.startsWith(join(folder, sep)))
      return yield* new Failure({ message: `${name} would lie outside ${folder}.` });
    yield* onDisk(() => mkdirSync(dirname(path), { recursive: true, mode: 0o700 }));
    yield* writeTo(content, path, "wx");
  }
  yield* output.note(`Wrote ${count(files.length, "file")} to ${folder}.`);
});

export const command = defineCommand({
  description: "`native` is the client's own bytes, exact and unmasked: the backup. Every other format is masked.",
  params: {
    ref: optionalArgument("ref", "A session, turn or range; by default @"),
    format: Flag.Literals("format", ["markdown", "html", "json", "native"]).pipe(
      Flag.withDescription("By default markdown"),
      Flag.withDefault(undefined),
    ),
    file: optionalFlag("output", "FILE", "Write to a file instead of stdout").pipe(Flag.withAlias("o")),
    folder: optionalFlag("folder", "DIR", "For native: write every file, side files too, into DIR"),
  },
  examples: [
    ["agit export exp#4..#9 -o turns.md", "Six turns as Markdown"],
    ["agit export exp --format html -o exp.html", "One self-contained page, to attach to a pull request"],
    ["agit export exp --format native --folder backup", "Every file of the session, byte for byte"],
  ],
  run: Effect.fnUntraced(function* ({ ref = "@", file, folder, ...input }) {
    const format = input.format ?? ((yield* Output).json ? "json" : "markdown");
    if (folder !== undefined && (format !== "native" || file !== undefined)) {
      return yield* new InvalidInput({ message: "--folder goes with --format native, and not with --output." });
    }
    return yield* withRef(ref, (resolved) =>
      format === "native"
        ? exportNative(resolved, file, folder && resolve(folder))
        : deliver(Stream.encodeText(documents[format](resolved)), file),
    );
  }),
});
