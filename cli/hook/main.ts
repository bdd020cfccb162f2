// `agit hook RUNTIME`. It builds no command tree, always exits 0, and prints nothing.
import { spawn } from "node:child_process";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import { layerSettings } from "../../adapters/config/settings.ts";
import { readAtMost } from "../../adapters/files.ts";
import { layerMachine } from "../../adapters/machine.ts";
import { reading } from "../../adapters/runtimes/native-file.ts";
import { type AgitError, Failure } from "../../core/errors.ts";
import { parseJson } from "../../core/log/codec.ts";
import { FollowUp, followUp, onHook } from "../../core/record/hook.ts";
import { reportFailure } from "../../core/record/reports.ts";
import { LoadCodeReader } from "../../core/record/snapshot.ts";
import type { Recording } from "../../core/record/watchlist.ts";
import { clientNamed } from "../../core/sessions/records.ts";

const followUpFlag = "--follow-up";
const largestInputMiB = 64;

/** In a session of its own, since a client kills its hooks' process group when it exits. */
const detach = (runtime: string, work: FollowUp): Effect.Effect<void> =>
  Effect.callback((resume) => {
    const args = [import.meta.filename, "hook", runtime, followUpFlag];
    const child = spawn(process.execPath, args, { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    const done = (): void => resume(Effect.void);
    child.once("error", done).unref();
    // On stdin, because a reply may hold a secret and arguments are public.
    child.stdin.once("error", done).end(JSON.stringify(work), done);
  });

const run = Effect.fnUntraced(function* (runtime: string, flag?: string): Effect.fn.Return<void, AgitError, Recording> {
  const input = yield* reading("the hook's input", () => readAtMost(0, largestInputMiB));
  const payload = parseJson(new TextDecoder().decode(input));
  if (payload === undefined) return yield* new Failure({ message: "The hook's input is not JSON." });
  if (flag === followUpFlag && Schema.is(FollowUp)(payload)) return yield* followUp(payload);
  const signal = yield* (yield* clientNamed(runtime)).signal(payload);
  const left = yield* onHook(runtime, { ...signal, cwd: signal.cwd ?? process.cwd() });
  if (left) yield* detach(runtime, left);
});

const explain = (cause: Cause.Cause<AgitError>): { readonly message: string; readonly fix?: string | undefined } =>
  cause.reasons.find(Cause.isFailReason)?.error ?? { message: String(Cause.squash(cause)) };

export const main = async ([runtime = "", flag]: ReadonlyArray<string>): Promise<void> => {
  // agit's own calls to a client are not sessions.
  if (process.env["AGIT_NO_RECORD"]) return;
  await Effect.runPromiseExit(
    run(runtime, flag).pipe(
      Effect.catchCause((cause) => reportFailure(/^[a-z-]+$/.test(runtime) ? runtime : "unknown", explain(cause))),
      Effect.provideService(
        LoadCodeReader,
        Effect.promise(async () => (await import("../../adapters/snapshots/reader.ts")).codeReader),
      ),
      Effect.provide(
        Layer.merge(
          layerMachine,
          Layer.suspend(() => layerSettings(process.cwd())),
        ),
      ),
    ),
  );
};
