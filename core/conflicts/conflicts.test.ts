import * as Effect from "effect/Effect";
import { describe, expect, test } from "vitest";
import { layerSyntax } from "../../adapters/conflicts/syntax.ts";
import { goodEnough, usable } from "../assistant/verdict.ts";
import { openDocument, resolved } from "./document.ts";
import { evaluateResolution } from "./evaluate.ts";
import { bareLines } from "./lines.ts";
import { resolveMechanically } from "./mechanical.ts";

/** Lines are parted by `¦`. The block stands for `@` in `around`. */
const conflict = (path: string, base: string, ours: string, theirs: string, around = "@") => {
  const text = (lines: string) => (lines === "" ? "" : `${lines.replaceAll("¦", "\n")}\n`);
  const file = (middle: string) => text(around).replace("@\n", () => middle);
  const block = `<<<<<<< a\n${text(ours)}||||||| b\n${text(base)}=======\n${text(theirs)}>>>>>>> c\n`;
  const versions = { base: file(text(base)), ours: file(text(ours)), theirs: file(text(theirs)), remerged: "" };
  return openDocument({ path, text: file(block), isUtf8: true, markerSize: undefined, versions });
};
type Case = Parameters<typeof conflict>;

describe("the parser", () => {
  const open = (text: string, ours: string, theirs: string) =>
    openDocument({
      path: "a.md",
      text,
      isUtf8: true,
      markerSize: undefined,
      versions: { base: "", ours, theirs, remerged: "" },
    });

  test("tells a heading's underline from the divider, after a byte order mark too", () => {
    const [ours, theirs] = ["Install\n=======\nnpm\n", "Licence\n=======\nMIT\n"];
    expect(open(`\uFEFF<<<<<<< a\n${ours}=======\n${theirs}>>>>>>> b\n`, ours, theirs).blocks).toMatchObject([
      { ours, theirs },
    ]);
  });

  test("leaves alone a block that was committed as an example", () => {
    const example = "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n";
    expect(open(example, `Like so:\n${example}`, "").blocks).toEqual([]);
  });
});

describe("the mechanical rules", () => {
  const answer = (...given: Case) => {
    const document = conflict(...given);
    return resolveMechanically(document, document.blocks[0]!)?.lines.join("¦");
  };

  const sorted = "import abc¦import ast¦import io¦@";

  test.each<[string, ...Case]>([
    ["b", "a.md", "a", "b", "b"],
    ["f( a );¦g( b );", "a.js", "f(a);", "f(a);¦g(b);", "f( a );¦g( b );"],
    ['\t"fmt"¦\t"io"', "a.go", "", '\t"io"', '\t"fmt"', "import (¦@¦)"],
    ["import os¦from a import b", "a.py", "", "from a import b", "import os", "import abc¦import io¦@¦from x import y"],
    ["use a::{B, C};¦use d::E;", "a.rs", "use a::B;", "use a::B;¦use d::E;", "use a::{B, C};"],
  ])("answer %j", (expected, ...given) => expect(answer(...given)).toBe(expected));

  test.each<[string, ...Case]>([
    ["two new ways of spacing", "a.js", "f(a);", "f(a,b);", "f(a, b);"],
    ["a blank line", "a.js", "", "f();¦", "f();"],
    ["imports too few to show an order", "a.py", "", "import re", "import os", "import io¦@"],
    ["imports in an unsorted group", "a.py", "", "import re", "import os", "import io¦import abc¦import ast¦@"],
    ["an import that belongs elsewhere", "a.go", "", '\t"fmt"', '\t"os"', 'import (¦@¦\t"io"¦)'],
    ["an order that formatters disagree on", "a.rs", "", "use a::B;", "use a::c;"],
    ["one package under two names", "a.go", "", '\ta "m/x"', '\tb "m/x"', "import (¦@¦)"],
    ["a line that both sides replaced", "a.go", '\t"os"', '\t"fmt"', '\t"io"', "import (¦@¦)"],
    ["space in a string", "a.js", "f();", 'f("a b");', 'f("a  b");'],
    ["Python's indentation", "a.py", "a()", "b()", "    b()"],
    ["space that parts two signs", "a.c", "a;", "a + ++b;", "a++ + b;"],
    ["strings outside Go's import block", "a.go", "", '\t"io"', '\t"fmt"', "var a = f(¦@¦)"],
    ["one name from two places", "a.rs", "", "use x::A;", "use y::A;"],
    ["an import that one side changed and one removed", "a.py", "from a import b", "from c import b", ""],
    ["a removed import", "a.py", "import os", "import os¦import re", "", sorted],
    [
      "a removed name that is still used",
      "a.py",
      "import os, re",
      "import os, re¦import sys",
      "import re",
      `${sorted}¦os.go()`,
    ],
    ["a removed export", "a.rs", "pub use a::{A, B};", "pub use a::{A, B};¦pub mod b;", "pub use a::A;"],
    ["imports below an attribute", "a.rs", "", "use b::B;", "use a::A;", "#[cfg(test)]¦@"],
    ["a directive that must come first", "a.py", "", "import os", "from __future__ import annotations", sorted],
    ["an addition beside a module that moved", "a.go", '\t"m/a"', '\t"m/a"¦\t"m/b"', '\t"m/v2/a"', "import (¦@¦)"],
    ["imports on both sides of a blank line", "a.py", "", "import os¦¦import zope", "import re"],
    ["imports mixed with code", "a.py", "", "import os¦x = 1", "import re"],
  ])("do not answer %s", (_, ...given) => expect(answer(...given)).toBeUndefined());

  test("keep the last newline if either side has one", () => {
    const versions = { base: "", ours: "a\n", theirs: "a", remerged: "" };
    const text = "<<<<<<< a\na\n=======\na\n>>>>>>> b\n";
    const document = openDocument({ path: "a.md", text, isUtf8: true, markerSize: undefined, versions });
    expect(resolved(document, new Map([[document.blocks[0]!, ["a"]]]))).toBe("a\n");
  });

  test("join two edited imports only in a file with no other conflict", () => {
    const sides = [
      "from a import b¦from d import e",
      "from a import b, c¦from d import e",
      "from a import b¦from d import e, f",
    ] as const;
    const alone = conflict("a.py", ...sides);
    expect(resolveMechanically(alone, alone.blocks[0]!)?.lines).toEqual(["from a import b, c", "from d import e, f"]);
    const among = openDocument({ ...alone, text: `${alone.text}\n<<<<<<< a\nx = 1\n=======\nx = 2\n>>>>>>> b\n` });
    expect(resolveMechanically(among, among.blocks[0]!)).toBeUndefined();
  });
});

describe("the evaluator", () => {
  const judge = (resolution: string, ...given: Case) => {
    const document = conflict(...given);
    const candidate = { lines: bareLines(resolution.replaceAll("¦", "\n")), explained: [] };
    return Effect.runPromise(
      Effect.provide(evaluateResolution(document, document.blocks[0]!, candidate, new Map()), layerSyntax),
    );
  };

  test.each<[good: string, broken: string, ...Case]>([
    ['"b": 1,¦"c": 2', '"b": 1¦"c": 2', "a.json", "", '"b": 1', '"c": 2', "{¦@¦}"],
    ["b = 1¦c = 2", "b = 1 c = 2", "a.toml", "", "b = 1", "c = 2"],
    ["b: [1]¦c: 2", "b: [1¦c: 2", "a.yml", "", "b: [1]", "c: 2"],
    ["let a: B | C;", "let a: B | | C;;(", "a.ts", "let a;", "let a: B;", "let a: C;"],
    ["if b and c:", "if b and c", "a.py", "if a:", "if b:", "if c:", "@¦    pass"],
    ["f(b, c)", "f(b c)", "a.go", "f()", "f(b)", "f(c)", "package a¦func a() {¦@¦}"],
    ["f(b, c);", "f(b c);", "a.rs", "f();", "f(b);", "f(c);", "fn a() {¦@¦}"],
    ["int b, c;", "int b c;", "a.java", "", "int b;", "int c;", "class A {¦@¦}"],
    ["f(b, c);", "f(b, c;", "a.c", "f();", "f(b);", "f(c);", "void a() {¦@¦}"],
    ["f(b, c)", "f(b, c", "a.kt", "f()", "f(b)", "f(c)"],
  ])("passes %j, and fails %j", async (good, broken, ...given) => {
    expect((await judge(good, ...given)).score).toBeGreaterThanOrEqual(goodEnough);
    expect((await judge(broken, ...given)).problems).toContain("The file no longer parses.");
  });

  test.each<[string, string, ...Case]>([
    ["markers", "b¦=======¦c", "a.md", "a", "b", "c"],
    ["side B", "if (a <= 1 && b)", "a.md", "if (a < 1)", "if (a <= 1 && b)", "if (!a < 1)"],
    ["side A", "old()¦fresh()", "a.md", "old()", "", "old()¦fresh()"],
    ["both sides have", "b c", "a.md", "one two three", "one two three b", "one two three c"],
    ["neither side", "b c and then some words unheard of", "a.md", "a", "b", "c"],
    ["placeholder", "b c [masked:api-key]", "a.md", "a", "b", "c"],
  ])("fails for %s", async (problem, resolution, ...given) => {
    const { score, problems } = await judge(resolution, ...given);
    expect([score < usable, problems.join()]).toEqual([true, expect.stringContaining(problem)]);
  });

  test("passes a removal on one side with an addition on the other", async () => {
    expect(await judge("fresh()", "a.js", "old()", "", "old()¦fresh()")).toEqual({ score: 1, problems: [] });
  });
});
