import * as Argument from "effect/cli/Argument";
import * as Effect from "effect/Effect";
import { currentProject, ensureAgent } from "../../../core/agents/agents.ts";
import { allow, longestValue, redact, type Redaction, valuesIn } from "../../../core/erase/redact.ts";
import { InvalidInput } from "../../../core/errors.ts";
import { catchUpProject } from "../../../core/record/watchlist.ts";
import { defineCommand } from "../../shell/command.ts";
import { argument, toggle } from "../../shell/params.ts";
import { count } from "../../terminal/format.ts";
import { Output } from "../../terminal/output.ts";
import { askLine } from "../../terminal/prompt.ts";
import { cyan, lines, type Text } from "../../terminal/text.ts";
import { agentFlag, withKeptAgent } from "../upkeep/services.ts";

/** Stops once it is too long to be a value, since a whole file may have been piped in by mistake. */
const readPiped = async (): Promise<string> => {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) if ((text += chunk).length > longestValue) break;
  return text;
};

const readInput = (allowing: boolean): Effect.Effect<string | undefined, Effect.Error<ReturnType<typeof askLine>>> =>
  process.stdin.isTTY
    ? askLine(`Value to ${allowing ? "allow" : "mask"} (not shown):`, { hidden: true, fix: "Pipe the value in." })
    : Effect.promise(readPiped);

const describe = (agent: string, values: number, { sessions }: Redaction): Text => {
  const what = values === 1 ? "The value is" : `The ${values} values are`;
  if (sessions.length === 0) return `${what} in no session of ${agent} so far, and will be masked in future turns.`;
  return lines([
    `${what} now masked in ${agent}, in past and future turns:`,
    ...sessions.map(({ session, entries, published }) => [
      ["  ", cyan(session), `: ${count(entries, "entry", "entries")}`],
      published > 0
        ? `, except in the ${published === 1 ? "commit that is" : `${published} commits that are`} published`
        : "",
    ]),
  ]);
};

const warnings = ({ sessions, code, setAside, sharedFiles }: Redaction): Array<string> => [
  ...code.map(({ path, published }) =>
    published
      ? `A code snapshot of ${path} holds it, and is on a remote already, so the secret must be rotated.`
      : `A code snapshot of ${path} holds it. A rewind restores it exactly, and \`push --code\` masks it.`,
  ),
  ...(sessions.some(({ published }) => published > 0)
    ? ["It was already pushed, or came from a remote. Published commits never change, so the secret must be rotated."]
    : []),
  ...(sharedFiles.length > 0
    ? [
        `main is never masked, and its history holds a secret in ${sharedFiles.join(", ")}. If main was pushed, the secret must be rotated.`,
      ]
    : []),
  ...setAside.map(
    (ref) => `${ref}, which is never pushed, may still hold it: git -C "$(agit path)" update-ref -d ${ref}`,
  ),
];

export const command = defineCommand({
  description: "It reads the value from a prompt, or one value a line from stdin. The log keeps the exact bytes.",
  params: {
    allow: toggle("allow", "Lift the mask of a value that is no secret"),
    agent: agentFlag,
    given: Argument.variadic(argument("value", "Always refused, since other users and your history can see arguments")),
  },
  examples: [
    ["agit redact", "Type a secret that the scanner missed"],
    ["agit redact < token.txt", "Read it from a file"],
    ["agit redact --allow", "Type a value that is masked by mistake"],
  ],
  run: Effect.fnUntraced(function* ({ allow: allowing, agent: named, given }) {
    const output = yield* Output;
    if (given.length > 0) {
      return yield* new InvalidInput({
        message:
          "redact takes no value as an argument, where other users and your shell's history can see it. Nothing was masked.",
        fix: "Run `agit redact` and type the value, or pipe it in.",
      });
    }
    const values = yield* valuesIn((yield* readInput(allowing)) ?? "");
    const agent = named ?? (yield* ensureAgent(yield* currentProject));
    yield* catchUpProject;
    if (allowing) {
      const lifted = yield* withKeptAgent(agent, allow(values));
      return yield* output.result(
        { agent, values: values.length, lifted },
        lifted > 0
          ? `Lifted ${count(lifted, "mask")} in ${agent}. Commits that were pushed stay masked.`
          : `No mask of ${agent} has exactly that value. It will not be masked if it is found later.`,
      );
    }
    const redaction = yield* withKeptAgent(agent, redact(values));
    const pushed = [...redaction.sessions, ...redaction.code].some(({ published }) => Boolean(published));
    yield* output.result(
      { agent, values: values.length, pushed, ...redaction },
      describe(agent, values.length, redaction),
    );
    yield* Effect.forEach(warnings(redaction), output.warn);
  }),
});
