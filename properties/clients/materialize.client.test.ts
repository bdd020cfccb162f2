import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { claudeCode } from "../../adapters/runtimes/claude-code/index.ts";
import { codex } from "../../adapters/runtimes/codex/index.ts";
import { parse as parseCodex } from "../../adapters/runtimes/codex/parse.ts";
import { startSandbox } from "./sandbox.ts";

const pixel = {
  mediaType: "image/png",
  base64: "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP4z8CAFWEXHbQSACj/P8Fu7N9hAAAAAElFTkSuQmCC",
};

const minutesApart = (...turns) =>
  turns.map((events, index) => ({ time: Date.now() - (60 - 7 * index) * 60_000, events }));

const history = minutesApart(
  [{ kind: "summary", text: "So far: a cart exists." }],
  [
    { kind: "prompt", text: "First question" },
    { kind: "thinking", text: "Foreign thought", seal: { runtime: "gemini", value: "c2VhbA==" } },
    { kind: "reply", text: "Looking." },
    { kind: "call", callId: "call.1:x", tool: "fs.read file", input: { path: "cart.js" } },
    { kind: "call", callId: "b", tool: "run_shell_command", input: { command: "ls -la" } },
    { kind: "result", callId: "b", text: "cart.js", failed: true },
    { kind: "result", callId: "call.1:x", text: "TAX cut at \ud83d", images: [pixel] },
    { kind: "reply", text: "First answer" },
  ],
  [
    { kind: "prompt", text: "Second question", images: [pixel] },
    { kind: "error", text: "API Error: 529" },
    { kind: "call", callId: "b", tool: "apply_patch", input: "*** Begin Patch" },
    { kind: "result", callId: "b", text: "Patched" },
    { kind: "context", text: "A sub-agent reports." },
    { kind: "reply", text: "Second answer" },
  ],
  [{ kind: "summary", text: "From a fork: rounding works." }],
  [
    { kind: "prompt", text: "Third question" },
    { kind: "reply", text: "Third answer" },
  ],
);

const expected = (client) => [
  "user text So far: a cart exists.",
  "user text First question",
  "assistant text Looking.",
  'assistant call call_1_x fs_read_file {"path":"cart.js"}',
  'assistant call b run_shell_command {"command":"ls -la"}',
  "tool result call_1_x TAX cut at \uFFFD",
  "tool image",
  "tool result b cart.js",
  "assistant text First answer",
  "user text Second question",
  "user image",
  `assistant call b_2 apply_patch ${client === codex ? "*** Begin Patch" : '{"input":"*** Begin Patch"}'}`,
  "tool result b_2 Patched",
  "user text A sub-agent reports.",
  "assistant text Second answer",
  "user text From a fork: rounding works.",
  "user text Third question",
  "assistant text Third answer",
];

const sent = (sandbox) =>
  sandbox.history().map(({ role, kind, callId, text }) => [role, kind, callId, text.trim()].filter(Boolean).join(" "));

const written = async (client, turns) => {
  const sandbox = await startSandbox();
  const { session } = await sandbox.call(client.materialize(turns, sandbox.project));
  return { sandbox, resume: session.nativeId, path: session.transcripts[0].path };
};

describe.each([claudeCode, codex])("$name", (client) => {
  test("sends exactly the history, and appends to the file", async () => {
    const { sandbox, resume, path } = await written(client, history);
    const baseline = readFileSync(path, "utf8");
    expect(await sandbox.turn(client.name, "Next", { resume })).toBe(resume);
    expect(sent(sandbox)).toEqual([...expected(client), "user text Next"]);
    const after = readFileSync(path, "utf8");
    expect(after.slice(0, baseline.length)).toBe(baseline);
    expect(after.slice(baseline.length)).toContain("Noted: Next");
  });

  test.each([
    ["nothing", [], []],
    ["a summary", [{ kind: "summary", text: "So far" }], ["user text So far"]],
    ["context", [{ kind: "context", text: "Merged" }], ["user text Merged"]],
  ])("resumes a history of only %s", async (_, events, items) => {
    const { sandbox, resume } = await written(client, minutesApart(events));
    await sandbox.turn(client.name, "Next", { resume });
    // Claude Code itself pads a history that ends without an answer.
    const padding = client === claudeCode && items.length > 0 ? ["assistant text No response requested."] : [];
    expect(sent(sandbox)).toEqual([...items, ...padding, "user text Next"]);
  });

  test("sends a summary that Codex's vendor encrypted, only to that vendor", async () => {
    const replacement_history = [{ type: "compaction", encrypted_content: "c2VhbGVkIHN1bW1hcnk=" }];
    const { events } = parseCodex({ type: "compacted", payload: { message: "", replacement_history } }, "rollout");
    const { sandbox, resume } = await written(client, minutesApart(events));
    await sandbox.turn(client.name, "Next", { resume });
    expect(JSON.stringify(sandbox.requests).includes("c2VhbGVkIHN1bW1hcnk=")).toBe(client === codex);
  });

  test("sends its own session again as it first did, thinking included", async () => {
    const sandbox = await startSandbox();
    const first = await sandbox.turn(client.name, "Create cart.js with a tax rate.");
    await sandbox.turn(client.name, "Raise the tax to 20%.", { resume: first });
    const [{ path, name }] = (await sandbox.call(client.find(first))).transcripts;
    const lines = readFileSync(path, "utf8").trim().split("\n");
    const parse = await sandbox.call(client.parser);
    const events = lines.flatMap((line) => parse(JSON.parse(line), name).events);
    await sandbox.turn(client.name, "Next", { resume: first });
    const native = sent(sandbox);
    const { session } = await sandbox.call(client.materialize(minutesApart(events), sandbox.project));
    await sandbox.turn(client.name, "Next", { resume: session.nativeId });
    expect(sent(sandbox).toSorted()).toEqual(native.toSorted());
    expect(native).toContain("assistant thinking Look before editing.");
  });

  test("shows the history in its UI, and goes on from there", async () => {
    const { sandbox, resume } = await written(client, history);
    const ui = await sandbox.ui(client.name, client.resumeCommand(resume));
    await ui.waitFor(/First question.*First answer.*Second question.*Third answer/s);
    await ui.say("Next");
    await ui.waitFor("Noted: Next");
    expect(sent(sandbox)).toEqual([...expected(client), "user text Next"]);
  });
});

test("Codex shows the calls of a written history, and rewinds into it", async () => {
  const { sandbox, resume } = await written(codex, history);
  const ui = await sandbox.ui("codex", codex.resumeCommand(resume));
  await ui.press("C-t");
  await ui.waitFor(/Looking\..*fs_read_file.*ls -la.*apply_patch.*Third answer/s);
  await ui.press("C-t");
  await ui.press("Escape", "Escape", "Enter");
  await ui.say(" again");
  await ui.waitFor("Noted: Third question again");
  expect(sent(sandbox)).toEqual([...expected(codex).slice(0, -2), "user text Third question again"]);
});

test("Claude Code finds a written history as the latest of a folder with a long, non-Latin path", async () => {
  const sandbox = await startSandbox();
  const cwd = join(sandbox.project, "日本 😀", "deep".repeat(50));
  mkdirSync(cwd, { recursive: true });
  await sandbox.call(claudeCode.materialize(history, cwd));
  await sandbox.output(["claude", "-p", "--continue"], { cwd, input: "Next" });
  expect(sent(sandbox)).toEqual([...expected(claudeCode), "user text Next"]);
});
