import { expect, test } from "vitest";
import { collide } from "./names.ts";

test.each([
  ["exp", "exp", true],
  ["exp", "Exp", true],
  ["exp", "exp/x", true],
  ["caf\u00E9", "cafe\u0301", true],
  ["exp/x/y", "Exp/x", true],
  ["Feat/a", "feat/b", true],
  ["feat/a", "feat/b", false],
  ["feat/a", "fix/A", false],
  ["exp", "exp-2", false],
])("the branches %s and %s collide: %s", (one, other, expected) => {
  expect([collide(one, other), collide(other, one)]).toEqual([expected, expected]);
});
