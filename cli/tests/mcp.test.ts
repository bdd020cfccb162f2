import { afterAll, beforeAll, expect, test } from "vitest";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { World } from "./harness.ts";
import { connectMcp } from "./mcp-client.ts";
import { claudeIn, importAs, stopHook } from "./recording.ts";

const world = new World();
const code = "export const taxRate = lookUpRate(region, 0.2);\nexport const shippingFee = lookUpFee(region, 5);\n";
const long = Array.from({ length: 1200 }, (_, line) => `第${line}行の出力`).join(" ");
let mcp: Awaited<ReturnType<typeof connectMcp>>;

beforeAll(async () => {
  const cart = new ClaudeTranscript({ cwd: world.project, start: Date.now() - 3_600_000 })
    .prompt("Add the tax, and ask Zaphod about it")
    .call("Write", { file_path: world.write("cart.ts", code), content: code })
    .result(long)
    .reply("Rates now come from the region.");
  for (let turn = 0; turn < 11; turn++) cart.prompt(`Polish pass ${turn}`).reply("Done.");
  await importAs(world, "cart", cart);
  world.commit("Add the tax");
  mcp = await connectMcp(world.project, { ...world.env, CLAUDE_CODE_SESSION_ID: cart.id, AGIT_SESSION: "cart" });
});

afterAll(() => mcp.client.close());

test("lists its tools, of which only record writes", async () => {
  const { tools } = await mcp.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "search",
    "show",
    "why",
    "file_history",
    "recent_reasoning",
    "record",
    "status",
  ]);
  expect(tools.filter(({ annotations }) => !annotations?.readOnlyHint).map(({ name }) => name)).toEqual(["record"]);
});

test("searches in pages, and for some of the words when no message has all", async () => {
  const pages = [await mcp.call("search", { query: "polish" }), await mcp.call("search", { query: "polish", page: 2 })];
  expect(pages.map((page) => page.includes("call again with page 2"))).toEqual([true, false]);
  expect(new Set(pages.join("").match(/cart#\d+/g)).size).toBe(11);
  expect(await mcp.call("search", { query: "where do rates originate?" })).toMatch(
    /These have some.*cart#1\.4.*\*\*Rates\*\*/s,
  );
});

test("cuts a long reply into pages that lose nothing", async () => {
  const pages = await Promise.all([1, 2, 3, 4].map((page) => mcp.call("show", { ref: "cart#1.3", page })));
  expect(pages.pop()).toContain("the last is page 3");
  for (const page of pages) expect(Buffer.byteLength(page)).toBeLessThan(9100);
  expect(pages.map((page) => page.replace(/\n\[More.*$/, "")).join("")).toContain(long);
});

test("explains code, and follows git while it runs", async () => {
  expect(await mcp.call("why", { target: "cart.ts:1" })).toContain("Rates now come from the region.");
  expect(await mcp.call("file_history", { path: `${world.project}/cart.ts` })).toContain("cart#1");
  world.git(["switch", "--quiet", "--create", "fees"]);
  expect(await mcp.call("record", { text: "Fees are flat", files: ["cart.ts"] })).toContain("pending on fees");
  expect(await mcp.call("status")).toMatch(/Branch: fees.*Fees are flat/s);
  expect(await mcp.call("recent_reasoning")).toMatch(/Fees are flat.*Add the tax.*cart#1/s);
});

test("answers a bad call with its cause, and goes on", async () => {
  await expect(mcp.call("show", { ref: "cart#99" })).rejects.toThrow("cart has 12 turns");
  await expect(mcp.call("search", { query: 5 })).rejects.toThrow("query");
  expect(await mcp.call("search", { query: "tax", since: "", runtime: "", all: null })).toContain("cart#1");
  expect(await mcp.call("search", { query: "tax", page: 2 })).toBe("There is no page 2.");
  expect(await mcp.call("search", { query: '" * (' })).toContain("No hits");
});

test("sees a new session and a new mask, whatever its environment names", async () => {
  await stopHook(
    world,
    claudeIn(world, "later")
      .prompt("Start afresh")
      .call("mcp__agit__search", { query: "wombat" })
      .result("No wombat")
      .reply("Ready."),
  );
  expect(await mcp.call("show", { ref: "@" })).toContain("Start afresh");
  expect(await mcp.call("search", { query: "wombat" })).toContain("No hits");
  await world.ok(["redact"], { stdin: "Zaphod" });
  expect(await mcp.call("search", { query: "zaphod" })).toContain("No hits");
  expect(await mcp.call("show", { ref: "cart#1" })).toContain("ask [masked:redacted] about");
});

test("ends when its client closes stdin", async () => {
  expect(await world.run(["mcp"])).toMatchObject({ code: 0, stdout: "" });
});
