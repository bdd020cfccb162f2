import { dim, type Text } from "./text.ts";

const mostListed = 20;

/** As much of a list as is worth reading beside a command's result, or with `-v` all of it. */
export const fold = <A>(
  items: ReadonlyArray<A>,
  verbose: boolean,
): { readonly listed: ReadonlyArray<A>; readonly more: ReadonlyArray<Text> } => {
  const left = verbose ? 0 : items.length - mostListed;
  return left > 0
    ? { listed: items.slice(0, mostListed), more: [dim(`and ${left} more (-v lists all)`)] }
    : { listed: items, more: [] };
};
