import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { inject, onTestFinished, vi } from "vitest";
import { shellWord } from "../../adapters/runtimes/hooks/hook-entries.ts";
import { type ClientName, realClients } from "./clients.ts";
import { isolate, type Outcome, type RunOptions } from "./isolation.ts";
import { isBoilerplate, isSideRequest, type Item, itemsOf, type ModelRequest } from "./model/request.ts";
import { mockModel } from "./model/server.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

/** Some builds of Node keep most of it in a shared library. */
const nodeFolders = ["bin", "lib"].map((name) => join(process.execPath, "../..", name)).filter(existsSync);

/** A machine with agit and the four real clients on PATH, no network, and a model that follows `model/script.ts`. */
export interface Sandbox {
  /** These two paths are the same inside and outside. */
  readonly home: string;
  /** A git repository with one commit, which the clients trust. Commands start here. */
  readonly project: string;
  /** Every request that reached the model, oldest first. */
  readonly requests: ReadonlyArray<ModelRequest>;
  run(argv: ReadonlyArray<string>, options?: RunOptions): Promise<Outcome>;
  /** The stdout of a command that must succeed. */
  output(argv: ReadonlyArray<string>, options?: RunOptions): Promise<string>;
  /** Runs one headless turn, in a new session or the one to `resume`, and returns the session's id. */
  turn(client: ClientName, prompt: string, options?: RunOptions & { readonly resume?: string }): Promise<string>;
  terminal(argv: ReadonlyArray<string>): Promise<Terminal>;
  /** A client's terminal UI, ready for a prompt. `argv` may start it some other way, such as `agit resume`. */
  ui(client: ClientName, argv?: ReadonlyArray<string>): Promise<Terminal>;
  /** Runs an adapter in the test's own process, on the sandbox's client folders. */
  call<A, E>(effect: Effect.Effect<A, E>): Promise<A>;
  /** The conversation in the newest request, without what the client adds by itself. */
  history(): ReadonlyArray<Item>;
}

const checkout = resolve(import.meta.dirname, "../..");

const movesClientFolder = /^(CLAUDE|CODEX|GEMINI|OPENCODE|XDG|AGIT)_/;

const put = (path: string, content: string | object, mode?: number): void => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : `${JSON.stringify(content, undefined, 2)}\n`, { mode });
};

const launcher = (argv: ReadonlyArray<string>): string => `#!/bin/sh\nexec ${argv.map(shellWord).join(" ")} "$@"\n`;

const furnish = (bin: string, home: string, project: string): void => {
  put(join(bin, "agit"), launcher(["node", join(checkout, "dist/agit.cjs")]), 0o755);
  symlinkSync(process.execPath, join(bin, "node"));
  for (const { executable, program, environment, settings } of Object.values(realClients)) {
    const variables = Object.entries(environment).map((variable) => variable.join("="));
    put(join(bin, executable), launcher(["env", ...variables, ...program]), 0o755);
    for (const [path, content] of Object.entries(settings(project))) put(join(home, path), content);
  }
  put(join(home, ".gitconfig"), "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n");
  put(join(project, "README.md"), "# Shop\n");
};

/** Answers the questions that a client asks before its first prompt, as a user would. */
const getReady = async (client: ClientName, terminal: Terminal): Promise<Terminal> => {
  const { ready } = realClients[client];
  const trust = /Hooks need review/;
  await terminal.waitFor(new RegExp(`${trust.source}|${ready.source}`));
  // Clients draw their prompt first, and a question over it a moment later.
  if (trust.test(await terminal.settled())) await terminal.press("Down", "Enter");
  await terminal.waitFor(ready);
  if (client === "claude-code") await terminal.press("Escape");
  return terminal;
};

/** Call it inside a test. The sandbox, its files and its processes end with that test. */
export const startSandbox = async (): Promise<Sandbox> => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "agit-sandbox-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [bin, home, project, stage] = [join(root, "bin"), join(root, "home"), join(root, "shop"), join(root, "stage")];
  furnish(bin, home, project);
  mkdirSync(stage);

  const requests: Array<ModelRequest> = [];
  const isolation = await isolate({
    environment: {
      PATH: `${bin}:/usr/bin:/bin:/usr/sbin:/sbin`,
      HOME: home,
      AGIT_HOME: join(home, ".agit"),
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      SHELL: "/bin/bash",
    },
    stage,
    visible: [root, checkout, realpathSync(inject("clientsFolder")), ...nodeFolders],
    model: mockModel(project, (request) => requests.push(request)),
  });
  onTestFinished(isolation.close);

  const run: Sandbox["run"] = (argv, options) => isolation.run(argv, { cwd: project, ...options });
  const output: Sandbox["output"] = async (argv, options) => {
    const { status, stdout, stderr } = await run(argv, options);
    if (status !== 0) throw new Error(`${argv.join(" ")} ended with ${status}:\n${stderr}${stdout}`);
    return stdout;
  };
  await output(["sh", "-c", "git init -q && git add . && git commit -qm 'Start the shop'"]);

  return {
    home,
    project,
    requests,
    run,
    output,
    turn: async (client, prompt, options) => {
      const { executable, headless } = realClients[client];
      const printed = await output([executable, ...headless(options?.resume)], { ...options, input: prompt });
      const id = /"(?:session_id|thread_id|sessionID)": ?"([^"]+)"/.exec(printed)?.[1];
      if (id === undefined) throw new Error(`${executable} named no session:\n${printed}`);
      return id;
    },
    terminal: (argv) => openTerminal(output, argv),
    ui: async (client, argv = [realClients[client].executable]) => getReady(client, await openTerminal(output, argv)),
    call: (effect) => {
      for (const name of Object.keys(process.env)) if (movesClientFolder.test(name)) vi.stubEnv(name, undefined);
      vi.stubEnv("HOME", home);
      return Effect.runPromise(effect);
    },
    history: () =>
      itemsOf(requests.findLast((request) => !isSideRequest(request)) ?? {}).filter((item) => !isBoilerplate(item)),
  };
};
