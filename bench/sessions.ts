import { appendFileSync, mkdirSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { ClaudeTranscript } from "../properties/support/claude-transcript.ts";
import type { Scratch } from "./measure.ts";

export const megabyte = 1_000_000;

/** The median turn of real use. */
const ordinaryTurn = 38_000;

/** Real code and prose, so that it compresses and scans as transcripts do: the sources of our own dependency. */
const sources = join(import.meta.dirname, "..", "node_modules", "effect", "src");
let corpus: string | undefined;

const readCorpus = (): string =>
  readdirSync(sources)
    .filter((name) => name.endsWith(".ts"))
    .map((name) => readFileSync(join(sources, name), "utf8"))
    .join("");

/** A Claude Code session in the scratch home, written a turn at a time. */
export class GrowingSession {
  readonly id: string;
  readonly path: string;
  size = 0;
  turns = 0;
  private readonly transcript: ClaudeTranscript;
  private readonly cwd: string;
  private seed: number;

  constructor(scratch: Scratch, number: number = 1) {
    this.id = `${number.toString(16).padStart(8, "0")}-0000-4000-8000-000000000000`;
    this.seed = number;
    this.cwd = scratch.project;
    this.transcript = new ClaudeTranscript({ id: this.id, cwd: this.cwd });
    this.path = join(scratch.home, ".claude", this.transcript.place);
    mkdirSync(dirname(this.path), { recursive: true });
  }

  private text(length: number): string {
    corpus ??= readCorpus();
    this.seed = (this.seed * 48_271) % 2_147_483_647;
    const start = this.seed % (corpus.length - length);
    return corpus.slice(start, start + length);
  }

  /** Appends a finished turn of about that many bytes, and returns its hook's payload. */
  addTurn(bytes: number = ordinaryTurn): string {
    const { transcript } = this;
    const reply = `Turn ${++this.turns} is done. ${this.text(200)}`.trim();
    transcript.prompt(`Change ${this.text(80).replaceAll(/\W+/g, " ")}`);
    for (let call = 0; call < Math.round(bytes / 6300); call++) {
      const file_path = join(this.cwd, "src", `file-${this.seed % 500}.ts`);
      if (call % 3 === 2)
        transcript.call("Edit", { file_path, old_string: this.text(500), new_string: this.text(900) });
      else transcript.call("Read", { file_path });
      transcript.result(this.text(call % 3 === 2 ? 1300 : 2200));
    }
    return this.endTurn(reply);
  }

  /** Appends a turn whose tool result is one line of at least that many bytes. */
  addLongLine(bytes: number): void {
    const piece = 100_000;
    this.turns++;
    this.transcript.prompt("Show the whole log").call("Bash", { command: "cat build.log" });
    // The client writes a result twice in its record.
    this.transcript.result(Array.from({ length: Math.ceil(bytes / 2 / piece) }, () => this.text(piece)).join(""));
    this.endTurn("That is all of it.");
  }

  private endTurn(reply: string): string {
    const text = this.transcript.reply(reply).bookkeeping().drain();
    appendFileSync(this.path, text);
    this.size += Buffer.byteLength(text);
    const about = { session_id: this.id, transcript_path: this.path, cwd: this.cwd };
    return JSON.stringify({ ...about, hook_event_name: "Stop", last_assistant_message: reply });
  }

  growTo(size: number): this {
    while (this.size < size) this.addTurn();
    return this;
  }

  /** Makes it look finished. */
  idle(): this {
    utimesSync(this.path, new Date(2026, 0), new Date(2026, 0));
    return this;
  }
}
