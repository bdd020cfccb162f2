import { once } from "node:events";
import { createServer, request } from "node:http";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CodexTranscript } from "../../properties/support/codex-transcript.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { chromiumPath, launchBrowser, startUi } from "./browser.ts";
import { claudeIn, importAs } from "./recording.ts";
import { showcase } from "./showcase.ts";

const withoutBrowser = chromiumPath === undefined && process.env.CI !== "true";
if (withoutBrowser) process.stderr.write("The web page's browser tests are skipped: there is no chromium on PATH.\n");

const password = ["tulip", "Harbor", 7 * 613].join("-");

/** Stands for any site that a transcript names. */
const visits = [];
const outside = createServer(({ url, headers }, response) => {
  visits.push({ url, referer: headers.referer });
  response.end("elsewhere");
});

let world, ui, markup;

beforeAll(async () => {
  await once(outside.listen(0, "127.0.0.1"), "listening");
  const site = `http://127.0.0.1:${outside.address().port}`;
  markup = `"'></code></pre></title><script>document.title="ran"</script><img src="${site}/tag" onerror="document.title='ran'">`;
  world = await showcase();
  const links = `![logo](${site}/image) [run](javascript:alert(1)) [file](file:///etc/hosts) [near](stats) [docs](${site}/docs)`;
  const odd = claudeIn(world, "odd")
    .prompt(`${markup} zebra`)
    .thinking(markup)
    .call(markup, { [markup]: markup })
    .result(markup)
    .call("Edit", { file_path: markup, old_string: "a", new_string: markup })
    .result(`postgres://shop:${password}@localhost/shop`)
    .reply(`${markup}\n\n${links}\n\n\`\`\`${markup}\n${markup}\n\`\`\`\n\nThe password is ${password}.`);
  await importAs(world, "odd", odd.bookkeeping());
  const long = claudeIn(world, "long");
  for (let turn = 1; turn <= 45; turn++) long.turn(`Question ${turn}`);
  long.prompt("A busy turn");
  for (let call = 1; call <= 250; call++) long.call("Bash", { command: `step ${call}` }).result("ok");
  await importAs(
    world,
    "long",
    long
      .call("Read", {})
      .result(`${"x".repeat(20_000)} the end`)
      .reply("Done.")
      .bookkeeping(),
  );
  const change = "*** Begin Patch\n*** Update File: a.js\n@@\n-old\n+new\n*** End Patch";
  const codex = new CodexTranscript({ id: uuidOf("codex"), cwd: world.project }).prompt("Patch it");
  codex
    .call("apply_patch", change)
    .result("ok")
    .call("exec", `tools.apply_patch(${JSON.stringify(change)})`)
    .result("ok");
  await importAs(world, "codex", codex.reply("Done.").bookkeeping());
  ui = await startUi(world);
});

afterAll(async () => {
  outside.close();
  await ui?.stop();
});

const statusOf = async (url, options = {}) =>
  (await once(request(url, options).end(), "response"))[0].resume().statusCode;

describe("the server", () => {
  it("answers only a read with the token, addressed to this machine", async () => {
    const { origin, pathname, port, hostname } = new URL(ui.url);
    expect(hostname).toBe("127.0.0.1");
    expect(await statusOf(ui.url)).toBe(200);
    expect(await statusOf(ui.url, { headers: { host: `localhost:${port}` } })).toBe(200);
    expect(await statusOf(ui.url, { headers: { host: `localhost.example.com:${port}` } })).toBe(403);
    expect(await statusOf(ui.url, { method: "POST" })).toBe(405);
    for (const path of ["/", "/agents", `/${"0".repeat(32)}/agents`, `${pathname.slice(0, 32)}/agents`]) {
      expect(await statusOf(origin + path), path).toBe(403);
    }
    expect(await (await fetch(ui.url)).text()).not.toContain(pathname.slice(1, 33));
  });

  it("explains a bad address, and a port that is taken", async () => {
    const missing = await fetch(ui.at("show?ref=checkout%2399"));
    expect([missing.status, await missing.text()]).toEqual([404, expect.stringContaining("checkout has 3 turns")]);
    expect(await statusOf(ui.at("sessions?agent=../.."))).toBe(400);
    expect(await statusOf(ui.at("constructor"))).toBe(404);
    expect(await statusOf(ui.at("show?ref=long&from=-1e999"))).toBe(200);
    const second = await world.run(["ui", "--port", new URL(ui.url).port]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("Cannot listen on port") });
  });

  it("shows what is recorded and redacted while it runs", async () => {
    const text = async () => (await fetch(ui.at("show?ref=fresh"))).text();
    await importAs(world, "fresh", claudeIn(world, "fresh").turn("The door code is marmalade-7741"));
    expect(await text()).toContain("marmalade-7741");
    await world.ok(["redact", "-y"], { stdin: "marmalade-7741\n" });
    expect(await text()).toContain("The door code is [masked:");
    expect(await text()).not.toContain("marmalade-7741");
  });

  it("finds the commits of a project other than the one that it was started in", async () => {
    const other = await startUi(world, ["alice/shop@checkout#1"], world.home);
    const page = await (await fetch(other.url)).text().finally(other.stop);
    expect(page).toContain("prices in one query");
  });
});

describe.skipIf(withoutBrowser)("the page in Chromium", () => {
  let browser, page;
  const texts = (selector) => page.locator(selector).allInnerTexts();
  const follow = (name) => Promise.all([page.waitForEvent("load"), page.getByRole("link", { name }).first().click()]);

  beforeAll(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
  });
  afterAll(() => browser?.close());

  it("shows a conversation, folded and with diffs, and follows it to its commit", async () => {
    await page.goto(ui.url);
    await follow("Checkout takes almost a second");
    expect(await texts(".reply strong")).toEqual(["two queries"]);
    expect(await texts(".reply td")).toContain("46 ms");
    expect(await page.locator(".diff").isVisible()).toBe(false);
    await page.locator("summary", { hasText: "Edit" }).press("Enter");
    expect(await texts(".diff del")).toEqual([expect.stringContaining("priceOf"), "-  return items;"]);
    await follow("Turn 1");
    await follow("prices in one query");
    expect(await texts(".rows .about")).toEqual([expect.stringContaining("checkout#1 · wrote 2 lines")]);
    await page.goto(ui.at("show?ref=codex"));
    expect(await page.locator(".diff ins").allTextContents()).toEqual(["+new", "+new"]);
  });

  it("sets the log against the VIEW, and draws the fork and the merge", async () => {
    await page.goto(ui.at("log?ref=checkout"));
    expect(await texts(".badge")).toEqual(["in the VIEW", "reverted", "in the VIEW"]);
    await follow("VIEW");
    expect(await texts(".turn h2")).toEqual(["checkout#1", "checkout#3", "cache#3"]);
    expect(await texts(".seam .prose")).toEqual(["An index on sku helps; a cache does not."]);
    await follow("Graph");
    expect(await texts(".graph .head")).toEqual(["checkout", "cache"]);
    expect(await texts(".graph .badge")).toEqual(["merge", "revert", "fork"]);
    // With one loop, a graph has as many edges as nodes.
    expect([await page.locator("circle").count(), await page.locator("path").count()]).toEqual([8, 8]);
  });

  it("pages a long session and a long turn, and has an address for each kind of ref", async () => {
    const show = (ref) => page.goto(ui.at(`show?ref=${encodeURIComponent(ref)}`));
    await show("alice/shop@long");
    await follow("Next");
    expect(await texts(".prompt .typed")).toEqual(Array.from({ length: 20 }, (_, index) => `Question ${index + 21}`));
    await world.ok(["revert", "long#22"]);
    await page.goto(ui.at("view?ref=long&from=21"));
    expect((await texts(".turn h2")).slice(0, 2)).toEqual(["long#21", "long#23"]);
    await page.goto(ui.at("log?ref=long&from=26"));
    expect((await texts(".rows li")).slice(0, 2)).toEqual([
      expect.stringMatching(/^#22.*reverted/s),
      expect.stringMatching(/^#21.*in the VIEW/s),
    ]);
    await show("long#4..#5");
    expect(await texts(".turn h2")).toEqual(["Turn 4", "Turn 5"]);
    await show("long#-1");
    await follow(/^Next$/);
    await page.locator("summary", { hasText: "Read" }).click();
    await follow("more characters");
    expect(await texts("h1")).toEqual(["long#46.503"]);
    expect(await texts(".chosen .result")).toEqual([expect.stringMatching(/x the end$/)]);
    await world.ok(["files", "add", world.write("AGENTS.md", "Run **all** tests.")]);
    await show("main");
    expect(await texts(".rows .what")).toContain("Add AGENTS.md");
    await show("main:AGENTS.md");
    expect(await texts(".prose strong")).toEqual(["all"]);
  });

  it("searches by keyboard alone", async () => {
    await page.goto(ui.url);
    for (let tab = 0; tab < 4; tab++) await page.keyboard.press("Tab");
    await page.keyboard.type("stale prices");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    expect(await texts("mark")).toEqual(["stale", "prices"]);
    await Promise.all([page.waitForEvent("load"), page.locator(".rows a").press("Enter")]);
    expect(await texts(".chosen .prose")).toEqual(["It saves 3 ms, and serves stale prices during a sale."]);
  });

  it("is light or dark, and fits a phone", async () => {
    const phone = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const background = async (colorScheme) => {
      await phone.emulateMedia({ colorScheme });
      return phone.evaluate(() => getComputedStyle(document.body).backgroundColor);
    };
    for (const address of ["stats", "show?ref=checkout", "show?ref=odd", "graph?ref=cache", "search?q=cart"]) {
      await phone.goto(ui.at(address));
      expect(await phone.evaluate(() => document.documentElement.scrollWidth), address).toBe(360);
    }
    expect([await background("light"), await background("dark")]).toEqual(["rgb(251, 250, 248)", "rgb(20, 21, 24)"]);
  });

  it("keeps a transcript's HTML as text and its secrets masked, even without the content policy", async () => {
    const file = world.write("../odd.html", await world.ok(["export", "odd", "--format", "html"]));
    const addresses = [
      "show?ref=odd",
      "view?ref=odd",
      "log?ref=odd",
      "graph?ref=odd",
      "sessions?agent=alice/shop",
      "stats",
    ];
    const typed = [
      `search?q=zebra&file=&runtime=${encodeURIComponent(markup)}`,
      `show?ref=${encodeURIComponent(markup)}`,
    ];
    const unguarded = await browser.newPage({ bypassCSP: true });
    for (const url of [...[...addresses, "search?q=zebra", ...typed].map(ui.at), pathToFileURL(file).href]) {
      await unguarded.goto(url);
      expect(await unguarded.locator("script, img, [onerror]").count(), url).toBe(0);
      expect(await unguarded.locator("body").textContent(), url).toContain("</code></pre>");
      expect(await unguarded.content(), url).not.toContain(password);
    }
    expect(await unguarded.locator(".prompt .typed").innerText()).toBe(`${markup} zebra`);
    expect(await unguarded.locator(".reply .prose a").allInnerTexts()).toEqual(["[image: logo]", "docs"]);
    expect(await unguarded.locator(".turn").evaluate((turn) => getComputedStyle(turn).borderRadius)).toBe("10px");
    expect(visits).toEqual([]);
  });

  it("has a policy that stops markup, and gives no Referer to a site that is linked", async () => {
    const file = world.write("../guarded.html", await world.ok(["export", "odd#1", "--format", "html"]));
    for (const url of [pathToFileURL(file).href, ui.at("show?ref=odd")]) {
      await page.goto(url);
      const blocked = await page.evaluate(
        (html) =>
          new Promise((done) => {
            const seen = new Set();
            document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
              if (seen.add(effectiveDirective).size === 2) done([...seen].toSorted());
            });
            document.body.insertAdjacentHTML("beforeend", html);
          }),
        markup,
      );
      expect(blocked).toEqual(["img-src", "script-src-attr"]);
    }
    await follow("docs");
    expect(visits[0]).toEqual({ url: "/docs", referer: undefined });
  });
});
