import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Where a process id means one process. Containers and other machines can share a folder but not their ids. */
const realm = (): string =>
  process.platform === "linux"
    ? `${hostname()}-${readlinkSync("/proc/self/ns/pid")}`.replace(/[^\w-]/g, "")
    : process.platform;

/** What tells a process from a later one with its id, even after a reboot. Absent for a zombie. */
const linuxBirth = (pid: number): string | undefined => {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
  return fields[0] === "Z" ? undefined : `${boot}-${fields[19]}`;
};

/** Without /proc this takes a child process, so only a waiter asks, and a holder just notes the time. */
const wasRunningAt = (pid: number, time: number): boolean => {
  const row = execFileSync("ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], {
    encoding: "latin1",
    env: { PATH: "/bin:/usr/bin", TZ: "UTC" },
  }).trim();
  return !row.startsWith("Z") && !(Date.parse(`${row.slice(row.indexOf(" "))} UTC`) > time + 2000);
};

const exists = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
};

let self: { readonly realm: string; readonly birth: string | undefined } | undefined;
const identity = (): NonNullable<typeof self> =>
  (self ??= { realm: realm(), birth: process.platform === "linux" ? linuxBirth(process.pid) : String(Date.now()) });

/** A file name that says which process claims a lock, and is never used twice. */
export const newClaim = (): string =>
  [process.pid, identity().birth, identity().realm, Math.random().toString(36).slice(2)].join(".");

export const describeClaim = (claim: string): string => `process ${claim.split(".")[0]}`;

/** `unknown` is a process that this one cannot see. */
export const stateOfClaim = (claim: string): "alive" | "dead" | "unknown" => {
  const [id, birth, where] = claim.split(".");
  if (where !== identity().realm) return "unknown";
  const pid = Number(id);
  if (!exists(pid)) return "dead";
  try {
    const same = process.platform === "linux" ? linuxBirth(pid) === birth : wasRunningAt(pid, Number(birth));
    return same ? "alive" : "dead";
  } catch {
    return exists(pid) ? "unknown" : "dead";
  }
};
