import * as Effect from "effect/Effect";
import * as Predicate from "effect/Predicate";
import * as Record from "effect/Record";
import * as Schema from "effect/Schema";
import type { AgitError } from "../../core/errors.ts";
import { decodeCall, defineTool, type Tool, type ToolDefinition } from "../../core/model/tool.ts";
import type { TextIndex } from "../../core/search/text-index.ts";
import type { AppServices } from "../layers.ts";
import type { ShellServices } from "../shell/command.ts";

export type Serving = AppServices | ShellServices | TextIndex;
export type Reply = Effect.Effect<string, AgitError, Serving>;

export interface ServedTool extends ToolDefinition {
  readonly readOnly: boolean;
  call(input: unknown): Reply;
}

/** Models often fill an optional parameter with nothing, where they mean to leave it out. */
const withoutBlanks = (input: unknown): unknown =>
  Predicate.isObject(input) ? Record.filter(input, (value) => value !== null && value !== "") : (input ?? {});

export const tool = <Input>(
  about: Tool<Input> & { readonly writes?: true },
  run: (input: Input) => Reply,
): ServedTool => ({
  ...defineTool(about),
  readOnly: !about.writes,
  call: (input) => Effect.flatMap(decodeCall(about, { input: withoutBlanks(input) }), run),
});

export const text = (description: string): Schema.String => Schema.String.annotate({ description });

export const flag = (description: string): Schema.optionalKey<Schema.Boolean> =>
  Schema.optionalKey(Schema.Boolean.annotate({ description }));

export const page = Schema.optionalKey(
  Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 100_000 })).annotate({
    description: "From 1. A reply says when there is more",
  }),
);
