import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { readConfigFile } from "./config/file.ts";
import { rewriteFile } from "./files.ts";

const folder = fs.mkdtempSync(join(tmpdir(), "agit-files-"));

test("a link is written through, before its target exists and after", () => {
  const [link, target] = [join(folder, "link"), join(folder, "dotfiles/config")];
  fs.symlinkSync("dotfiles/config", link);
  rewriteFile(link, "one");
  expect(fs.readFileSync(target, "utf8")).toBe("one");
  fs.chmodSync(target, 0o640);
  rewriteFile(link, "two");
  expect([fs.readFileSync(target, "utf8"), fs.statSync(target).mode & 0o777]).toEqual(["two", 0o640]);
});

test.each([
  ["limit of 1 MiB", " ".repeat(2 ** 20 + 1)],
  ["could not be read", "[".repeat(100_000)],
])("settings past all use are refused: %s", async (reason, text) => {
  const path = join(folder, "config.json");
  fs.writeFileSync(path, text);
  expect((await Effect.runPromise(Effect.flip(readConfigFile(path)))).message).toContain(reason);
});
