import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { Failure } from "../../../core/errors.ts";
import type { HookSetup } from "../../../core/runtime/runtime.ts";
import { jsonFault } from "../settings/json-fault.ts";
import { edit, load, type UserFile } from "../settings/user-file.ts";
import { hasEveryHook, withHooks, withoutHooks } from "./hook-entries.ts";
import type { HookSettings } from "./settings-hooks.ts";

const hooksFile = ({ home, file, events }: HookSettings): UserFile => ({
  file: join(home(), file),
  faultIn: (text) => jsonFault(text, { table: "hooks", lists: Object.keys(events) }),
});

export const install = (settings: HookSettings, program: ReadonlyArray<string>): Effect.Effect<HookSetup, Failure> =>
  edit(hooksFile(settings), (text) => withHooks(text, settings, program)).pipe(
    Effect.map((setup) => ({ ...setup, note: settings.note })),
  );

export const remove = (settings: HookSettings): Effect.Effect<HookSetup, Failure> =>
  edit(hooksFile(settings), (text) => text && withoutHooks(text));

export const installed = (settings: HookSettings): Effect.Effect<boolean, Failure> =>
  Effect.map(load(hooksFile(settings)), ({ text }) => hasEveryHook(text ?? "", settings));
