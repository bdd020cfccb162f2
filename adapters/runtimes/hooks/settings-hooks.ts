import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Failure } from "../../../core/errors.ts";
import type { Client, HookSignal } from "../../../core/runtime/runtime.ts";

export type Hooks = Pick<Client, "signal" | "present" | "installHooks" | "removeHooks" | "hooksInstalled">;

export interface HookEvent {
  readonly moment: HookSignal["moment"];
  /** In the client's own unit. Set where its default is too short. */
  readonly timeout?: number;
  /** The payload's field that holds the turn's last reply. */
  readonly reply?: string;
}

/** A client whose settings list shell commands as `hooks.<event>[].hooks[]`. */
export interface HookSettings {
  readonly runtime: string;
  readonly executable: string;
  readonly home: () => string;
  /** Inside `home`. */
  readonly file: string;
  readonly events: Readonly<Record<string, HookEvent>>;
  /** What the user must do before new or changed hooks run. */
  readonly note?: string;
}

const Payload = Schema.Struct({
  hook_event_name: Schema.String,
  session_id: Schema.NonEmptyString,
  transcript_path: Schema.NonEmptyString,
  cwd: Schema.optional(Schema.String),
  agent_id: Schema.optional(Schema.NullOr(Schema.String)),
});

const signalOf = (settings: HookSettings, payload: unknown): Effect.Effect<HookSignal, Failure> =>
  Schema.decodeUnknownEffect(Payload)(payload).pipe(
    Effect.map(({ hook_event_name, session_id, transcript_path, cwd, agent_id }) => {
      // A sub-agent's events carry its parent's session id, yet neither open nor end the parent's turn.
      const event = agent_id ? undefined : settings.events[hook_event_name];
      const reply: unknown = event?.reply && Reflect.get(Object(payload), event.reply);
      return {
        moment: event?.moment ?? "other",
        nativeId: session_id,
        path: transcript_path,
        cwd,
        reply: typeof reply === "string" && reply !== "" ? reply : undefined,
      };
    }),
    Effect.mapError(
      (cause) =>
        new Failure({ message: `The ${settings.runtime} hook's payload names no transcript: ${cause.message}`, cause }),
    ),
  );

export const onPath = (executable: string): boolean =>
  (process.env["PATH"] ?? "").split(delimiter).some((folder) => folder !== "" && existsSync(join(folder, executable)));

// A hook only decodes its payload, so it never pays for loading the editor.
const editor = Effect.promise(() => import("./hooks-file.ts"));

export const settingsHooks = (settings: HookSettings): Hooks => ({
  signal: (payload) => signalOf(settings, payload),
  present: Effect.sync(() => existsSync(settings.home()) || onPath(settings.executable)),
  installHooks: (program) => Effect.flatMap(editor, ({ install }) => install(settings, program)),
  removeHooks: Effect.flatMap(editor, ({ remove }) => remove(settings)),
  hooksInstalled: Effect.flatMap(editor, ({ installed }) => installed(settings)),
});
