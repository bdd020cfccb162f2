import * as Argument from "effect/cli/Argument";
import * as Flag from "effect/cli/Flag";
import * as Effect from "effect/Effect";
import { layerDisk } from "../../../adapters/disk.ts";
import { inProjectAgent } from "../../../core/agents/agents.ts";
import { listed } from "../../../core/edit/operands.ts";
import { type Failure, NeedsChoice } from "../../../core/errors.ts";
import { applyFiles, type Placement, planApply, toWrite } from "../../../core/files/apply.ts";
import { sharedGit, syncMain } from "../../../core/files/main.ts";
import { addFiles, commitFiles, type FilesCommit } from "../../../core/files/record.ts";
import { defineCommand } from "../../shell/command.ts";
import { GlobalFlags } from "../../shell/global-flags.ts";
import { argument, optionalArgument } from "../../shell/params.ts";
import { Output } from "../../terminal/output.ts";
import { confirm } from "../../terminal/prompt.ts";
import { cyan, dim, lines, yellow } from "../../terminal/text.ts";

const messageFlag = Flag.String("message").pipe(
  Flag.withAlias("m"),
  Flag.withMetavar("TEXT"),
  Flag.withDescription("The commit's message"),
);

const showCommit = (done: FilesCommit, otherwise: string): Effect.Effect<void, Failure, Output> =>
  Output.use((output) =>
    output.result(
      done,
      done.paths.length === 0
        ? otherwise
        : lines([
            ["Committed to the agent's ", cyan("main"), " as ", yellow(done.commit.slice(0, 8))],
            ...done.paths.map((path) => `  ${path}`),
          ]),
    ),
  );

const add = defineCommand({
  description: "Commit this project's AGENTS.md, memory/ or skills/ to main",
  params: {
    paths: Argument.atLeast(argument("path", "AGENTS.md or CLAUDE.md, or a path in a memory or skills folder"), 1),
    message: Flag.withDefault(messageFlag, undefined),
  },
  examples: [["agit files add AGENTS.md .claude/skills", "Share the instructions and every skill"]],
  run: ({ paths, message }) =>
    inProjectAgent(addFiles(paths, message)).pipe(
      Effect.flatMap((done) => showCommit(done, "main has these files already.")),
      Effect.provide(layerDisk),
    ),
});

const commit = defineCommand({
  description: "Commit the edits made in the agent's checkout, which `agit path` prints",
  params: { message: messageFlag },
  examples: [['agit files commit -m "Prefer small commits"', "After editing $(agit path)/AGENTS.md"]],
  run: ({ message }) =>
    inProjectAgent(commitFiles(message)).pipe(
      Effect.flatMap((done) =>
        showCommit(done, `The agent's checkout has no edits. main is at ${done.commit.slice(0, 8)}.`),
      ),
      Effect.provide(layerDisk),
    ),
});

const places = (placements: ReadonlyArray<Placement>): Array<string> => placements.map(({ place }) => place);

const apply = defineCommand({
  description: "Put the shared files where each client reads them in this project",
  params: { ref: optionalArgument("ref", "A session, for the files that it has; by default main") },
  examples: [
    ["agit files apply", "Write AGENTS.md, CLAUDE.md, memory/ and the clients' skills folders"],
    ["agit files apply --dry-run", "See what that would write"],
  ],
  dryRun: "honoured",
  run: Effect.fnUntraced(function* ({ ref }) {
    const [output, { dryRun }] = [yield* Output, yield* GlobalFlags];
    const plan = yield* planApply(ref);
    const edited = places(plan.filter(({ found }) => found === "edited"));
    const linkedOut = places(plan.filter(({ found }) => found === "linked-out"));
    const hasEdits = `main has never held what is now in ${listed(edited)}.`;
    const overwrite =
      !dryRun &&
      edited.length > 0 &&
      (yield* Effect.mapError(
        confirm(`${hasEdits} Overwrite?`),
        () =>
          new NeedsChoice({
            message: `${hasEdits} Nothing was written.`,
            fix: "Keep your edits with `agit files add PATH`, or overwrite them with `agit files apply -y`.",
          }),
      ));
    const writes = toWrite(plan, overwrite);
    if (!dryRun) yield* applyFiles(writes);
    const [written, kept] = [places(writes), overwrite ? [] : edited];
    const rows = [
      ...written.map((place) => [dryRun ? "Would write " : "Wrote ", cyan(place)]),
      ...kept.map((place) => ["Kept your ", cyan(place)]),
      ...linkedOut.map((place) => ["Skipped ", cyan(place), dim(", where a link leads out of the project")]),
    ];
    const nothing =
      plan.length === 0 ? "There are no shared files to apply." : "The project has the shared files already.";
    yield* output.result({ written, kept, skipped: linkedOut }, rows.length > 0 ? lines(rows) : nothing);
  }, Effect.provide(layerDisk)),
});

export const command = defineCommand({
  description: "With no subcommand, it lists the files on main.",
  params: {},
  examples: [
    ["agit files add AGENTS.md", "Share the project's instructions"],
    ["agit show main:AGENTS.md", "Read a shared file"],
  ],
  subcommands: { add, commit, apply },
  dryRun: "read-only",
  run: Effect.fnUntraced(
    function* () {
      const output = yield* Output;
      const { head, blocked } = yield* syncMain;
      const paths = (yield* (yield* sharedGit).list(head)).map(({ path }) => path);
      yield* output.result(
        { commit: head, paths },
        paths.length > 0 ? lines(paths) : "main has no files yet. Add some with `agit files add`.",
      );
      if (blocked)
        yield* output.warn("The agent's checkout lags behind main until `agit files commit` records its edits.");
    },
    (work) => inProjectAgent(work),
  ),
});
