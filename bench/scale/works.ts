import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { fork, layerAgent, readView, recordTurn } from "../../adapters/index.ts";
import { startUi } from "../../cli/tests/browser.ts";
import { binary } from "../../cli/tests/harness.ts";
import { connectMcp } from "../../cli/tests/mcp-client.ts";
import type { Scratch } from "../measure.ts";
import type { GrowingSession } from "../sessions.ts";

export interface Work {
  readonly label: string;
  /** It cannot be repeated, or does less the second time. */
  readonly once?: boolean;
  /** Not timed. */
  readonly before?: (round: number) => unknown;
  readonly run: (round: number) => unknown;
}

/** Every interface that users call, in an order in which each step finds what it needs. */
export async function* worksOn(scratch: Scratch, session: GrowingSession): AsyncGenerator<Work> {
  const agit = (line: string, round: number = 0): unknown =>
    scratch.agit(line.replaceAll("ROUND", `${round}`).split(" "), { discard: true });
  const command = (line: string, more?: Partial<Work>): Work => ({
    label: `\`${line.replaceAll("-ROUND", "").replaceAll(`${scratch.root}/`, "")}\``,
    run: (round) => agit(line, round),
    ...more,
  });
  const first = (line: string): Work => ({ ...command(line), label: `${command(line).label}, first`, once: true });

  const importAll = (): unknown => [agit(`import ${session.idle().path} --into exp`), agit("import")];
  yield { label: "`import`, first", once: true, run: importAll };
  yield command("import");
  let input = "";
  const addTurn = (): void => void (input = session.addTurn());
  const hook = (): unknown => scratch.agit(["hook", "claude-code"], { input });
  yield command("settle exp", { before: addTurn });
  yield { label: "The hook, with a snapshot", before: addTurn, run: hook };

  for (const line of ["agents", "status", "sessions -n 50", "log exp -n 50", "log exp", "view exp -n 50"])
    yield command(line);
  for (const line of ["view exp", "show exp#5", "show exp#-1", "export exp --format native"]) yield command(line);
  for (const line of ["stats", "search stream", "why HEAD"]) yield* [first(line), command(line)];

  yield command("new empty-ROUND");
  yield command("fork exp#-2 -b alt-ROUND");
  yield command("diff exp alt-0");
  yield command("revert alt-ROUND#5");
  yield command("cherry-pick exp#-1 --into alt-ROUND");
  yield command("resume exp#5 -b resumed-ROUND --no-launch");
  yield command("rewind exp#-1 --dry-run");
  const beginMerge = (round: number): unknown => [
    agit("fork exp#-3 -b into-ROUND", round),
    agit("merge exp --into into-ROUND --manual", round),
    agit("merge pick exp#-1"),
    agit("merge summary -m Done"),
  ];
  yield command("merge --continue", { before: beginMerge });
  for (const line of ["switch exp", "private empty-ROUND", "config", "metrics"]) yield command(line);
  yield command("record thought-ROUND");
  const change = (): void => {
    appendFileSync(join(scratch.project, "cart.ts"), "total++;\n");
    agit("add cart.ts");
  };
  yield command("commit -m Count", { before: change });
  yield command("ship --no-ai --auto", { before: change });
  yield command("explain --no-ai", { before: change });
  yield command("files commit -m Share", { once: true, before: () => agit("files add AGENTS.md") });

  const hub = join(scratch.root, "hub.git");
  scratch.git(["init", "--quiet", "--bare", hub]);
  agit(`remote add origin ${hub}`);
  yield first("push --yes");
  yield command("push --yes", { label: "`push`, one new turn", before: () => [addTurn(), hook()] });
  yield command("pull", { label: "`pull`, nothing new" });
  const elsewhere = { env: { AGIT_HOME: join(scratch.root, "elsewhere") } };
  yield { label: "`clone`", once: true, run: () => scratch.agit(["clone", hub, "--no-bind"], elsewhere) };
  yield command("doctor", { once: true });
  yield command("forget empty-ROUND --yes");

  const { client, call } = await connectMcp(scratch.project, scratch.env);
  for (const [tool, parameters] of [
    ["search", { query: "stream" }],
    ["show", { ref: "exp#5" }],
    ["status", {}],
    ["why", { target: "HEAD" }],
  ] as const) {
    yield { label: `MCP \`${tool}\``, run: () => call(tool, parameters) };
  }
  await client.close();

  const ui = await startUi({
    start: (args) => spawn(process.execPath, [binary, ...args], { cwd: scratch.project, env: scratch.env }),
  });
  for (const page of ["sessions?agent=alice/shop", "graph?agent=alice/shop", "show?ref=exp", "view?ref=exp"]) {
    const load = async (): Promise<void> => {
      const response = await fetch(ui.at(page));
      if (!response.ok) throw new Error(`The page ${page} has status ${response.status}.`);
      await response.text();
    };
    yield { label: `Page \`${page.split("?")[0]}\``, run: load };
  }
  await ui.stop();

  const layer = layerAgent("alice/shop", { home: join(scratch.home, ".agit") });
  const turn = recordTurn("alt-0", [{ kind: "prompt", text: "Go on" }]);
  yield { label: "Library `recordTurn`", run: () => Effect.runPromise(Effect.provide(turn, layer)) };
  yield { label: "Library `readView`", run: () => Effect.runPromise(Effect.provide(readView("exp#5"), layer)) };
  yield {
    label: "Library `fork`",
    run: (round) => Effect.runPromise(Effect.provide(fork("exp", `own-${round}`), layer)),
  };

  const secret = { input: "a value that no turn holds" };
  yield { label: "`redact`", once: true, run: () => scratch.agit(["redact"], secret) };
  const other = scratch.env["AGIT_STORE"] === "fs" ? "level" : "fs";
  yield command(`store migrate ${other}`, { label: "`store migrate`", once: true });
}
