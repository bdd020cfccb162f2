import * as Predicate from "effect/Predicate";
import * as Schema from "effect/Schema";
import * as SchemaAST from "effect/SchemaAST";
import * as SchemaJITCompiler from "effect/schema/SchemaJITCompiler";

type Fields = Readonly<Record<string, Schema.Top>>;
type Lenient<F extends Fields> = { readonly [K in keyof F]?: F[K]["Type"] | null };

export const Text = Schema.String;
export const Flag = Schema.Boolean;
export const Count = Schema.Number;
export const Anything = Schema.Unknown;
export const List = Schema.Array(Schema.Unknown);

/** Compiling a check costs as much as interpreting it this often, which is more than a hook does. */
const usesBeforeCompiling = 200;

const checkOf = (fields: Fields, compiled: boolean): ((value: unknown) => boolean) => {
  const optional = Object.entries(fields)
    .filter(([, field]) => field !== Anything)
    .map(([key, field]) => [key, Schema.optional(Schema.NullOr(field))] as const);
  const struct = Schema.Struct(Object.fromEntries(optional));
  if (compiled) SchemaJITCompiler.enable(SchemaAST.toType(struct.ast));
  return Schema.is(struct);
};

/**
 * Reads the fields of a client's record. One that is not as described reads as absent and costs no other its value.
 * The check is built on first use, and a well-formed record is not copied.
 */
export const lenient = <const F extends Fields>(fields: F): ((value: unknown) => Lenient<F>) => {
  let fits: ((value: unknown) => boolean) | undefined;
  let uses = 0;
  return (value) => {
    if (!Predicate.isObject(value)) return {};
    if (++uses === usesBeforeCompiling) fits = checkOf(fields, true);
    const check = (fits ??= checkOf(fields, false));
    if (check(value)) return value as Lenient<F>;
    const sound = Object.keys(fields).filter((key) => check({ [key]: value[key] }));
    return Object.fromEntries(sound.map((key) => [key, value[key]])) as Lenient<F>;
  };
};

/** The `type` by which both records and their parts are told apart. */
export const typeOf = (value: unknown): unknown => (Predicate.isObject(value) ? value["type"] : undefined);

export const timeOf = (timestamp: string | number | null | undefined): number | undefined =>
  timestamp ? new Date(timestamp).getTime() || undefined : undefined;
