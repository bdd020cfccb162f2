import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Connection from "libsql";

/** A database with the columns of OpenCode's that agit reads, and one session in it. */
export class OpenCodeDatabase {
  readonly id: string;
  private readonly connection: Connection.Database;
  private count = 0;
  private latest = "";

  constructor(path: string, directory: string, id: string = "ses_first", parent: string = "") {
    mkdirSync(dirname(path), { recursive: true });
    this.id = id;
    this.connection = new Connection(path);
    this.connection.exec(`pragma journal_mode = wal; pragma synchronous = off;
      create table if not exists session (id, parent_id, project_id, slug, directory, title, version, time_created);
      create table if not exists message (id primary key, session_id, time_created, time_updated, data);
      create table if not exists part (id primary key, message_id, session_id, time_updated, data)`);
    this.run(
      "insert into session values (?, nullif(?, ''), 'global', 'slug', ?, 'Title', '1', ?)",
      id,
      parent,
      directory,
      Date.now(),
    );
  }

  private run(sql: string, ...values: ReadonlyArray<string | number>): this {
    this.connection.prepare(sql).run([...values]);
    return this;
  }

  private newId(kind: string): string {
    return `${kind}_${String(++this.count).padStart(6, "0")}${this.id}`;
  }

  /** Adds a message with no parts, and returns its id. */
  message(role: "user" | "assistant", info?: object): string {
    this.latest = this.newId("msg");
    const created = 1_800_000_000_000 + this.count;
    const data = JSON.stringify({ role, time: { created }, ...info });
    this.run("insert into message values (?, ?, ?, ?, ?)", this.latest, this.id, created, Date.now(), data);
    return this.latest;
  }

  part(data: object): this {
    const id = this.newId("prt");
    return this.run(
      "insert into part values (?, ?, ?, ?, ?)",
      id,
      this.latest,
      this.id,
      Date.now(),
      JSON.stringify(data),
    );
  }

  /** Changes a row in place. */
  update(id: string, change: object): this {
    return this.run("update message set data = json_patch(data, ?) where id = ?", JSON.stringify(change), id);
  }

  replaceInParts(text: string, by: string): this {
    return this.run("update part set data = replace(data, ?, ?)", text, by);
  }

  complete(finish: string): this {
    return this.update(this.latest, { finish, time: { completed: 1 } });
  }

  turn(prompt: string): string {
    const id = this.message("user");
    this.part({ type: "text", text: prompt }).message("assistant");
    this.part({ type: "text", text: "Done." }).complete("stop");
    return id;
  }

  /** What `/undo` and the next prompt do. */
  deleteFrom(id: string): this {
    this.run("delete from part where session_id = ? and message_id >= ?", this.id, id);
    return this.run("delete from message where session_id = ? and id >= ?", this.id, id);
  }
}
