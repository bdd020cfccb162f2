import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { filesIn } from "../../cli/tests/rewinding.ts";
import { realClients } from "./clients.ts";
import { startSandbox } from "./sandbox.ts";

const prompts = [
  "Create cart.js with a tax rate.",
  String.raw`Run: printf '\0\377\1' > logo.bin; ln -s cart.js link; echo hi > 'odd "name" ü'; echo ls > run.sh; chmod 750 run.sh`,
  "Raise the tax to 20%.",
  "Run: mkdir docs; mv README.md docs/; unlink logo.bin; ln -sfn run.sh link; chmod 644 run.sh; echo 'export const shippingRate = 12;' >> cart.js",
];

test.each(Object.keys(realClients))("%s's turns are rewound to each, and undone again", async (client) => {
  // Gemini CLI's own policy denies the last command.
  const turns = client === "gemini" ? 3 : 4;
  const sandbox = await startSandbox();
  const agit = async (...args) => JSON.parse(await sandbox.output(["agit", "--json", ...args]));
  await sandbox.output(["agit", "setup"]);
  const states = [];
  let id;
  for (const prompt of prompts.slice(0, turns)) {
    id = await sandbox.turn(client, prompt, { resume: id });
    states.push(filesIn(sandbox.project));
    await vi.waitFor(() => agit("diff", id, id, "--code"), 10_000);
  }
  expect(states.map((state) => Object.keys(state).length)).toEqual([2, 6, 6, 5].slice(0, turns));
  const shellTurns = turns === 4 ? (await agit("why", "cart.js:2")).turns : [];
  expect(shellTurns.map(({ prompt }) => prompt)).toEqual(
    prompts.slice(3, turns).map(() => expect.stringContaining("mkdir docs")),
  );

  writeFileSync(join(sandbox.project, "notes.txt"), "unrelated\n");
  const [now, index] = [filesIn(sandbox.project), readFileSync(join(sandbox.project, ".git/index"))];
  for (let turn = 1; turn < turns; turn++) {
    const { undo } = await agit("rewind", `${id}#${turn}`, "-y");
    expect(filesIn(sandbox.project)).toEqual({ ...states[turn - 1], "notes.txt": now["notes.txt"] });
    await sandbox.output([...undo.split(" "), "-y"]);
    expect(filesIn(sandbox.project)).toEqual(now);
  }
  expect(readFileSync(join(sandbox.project, ".git/index"))).toEqual(index);

  const { ref } = await agit("rewind", `${id}#1`, "-y");
  await sandbox.turn(client, "Say one.", { resume: (await agit("resume", ref)).nativeId });
  const said = sandbox.history().filter(({ role, kind }) => role === "user" && kind === "text");
  expect(said.map(({ text }) => text.trim())).toEqual([prompts[0], "Say one."]);
});
