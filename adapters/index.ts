// The library, `agit-vcs`.
export * from "../core/errors.ts";
export { Event } from "../core/events/event.ts";

// Use cases
export { forget, pull, push, redact, resume, search } from "../core/agents/in-agent.ts";
export { checkLog, type LogReport } from "../core/doctor/check-log.ts";
export { checkAgent, type Report } from "../core/doctor/doctor.ts";
export type { Finding } from "../core/doctor/finding.ts";
export { type Mended, type Repair, repairInto } from "../core/doctor/repair.ts";
export type { CherryPicked } from "../core/edit/cherry-pick.ts";
export { cherryPick, fork, revert } from "../core/edit/in-store.ts";
export type { Reverted } from "../core/edit/revert.ts";
export type { Redaction } from "../core/erase/redact.ts";
export { type Answer, why } from "../core/links/why.ts";
export { beginMerge, dropFromMerge, pickForMerge } from "../core/merge/in-store.ts";
export {
  abortMerge,
  continueMerge,
  type Merged,
  type MergeStatus,
  mergeStatus,
  refreshMerge,
  resolveConflict,
  setSummary,
} from "../core/merge/transaction.ts";
export { type Progress, projectAll as updateGit } from "../core/projection/project.ts";
export { type CommitOptions, commitReasoning, type Committed } from "../core/reasoning/commit.ts";
export type { Thought } from "../core/reasoning/reasoning-commit.ts";
export { type NewThought, type Recorded as RecordedThought, recordThought } from "../core/reasoning/thoughts.ts";
export { type ImportReport, type ImportRequest, importSessions } from "../core/record/import.ts";
export { type RecordedTurn, recordTurn } from "../core/record/record-turn.ts";
export type { ResumeOptions, Resumption } from "../core/resume/resume.ts";
export type { Hit } from "../core/search/hits.ts";
export type { SearchRequest, SearchResult } from "../core/search/search.ts";
export { listSessions, type SessionSummary } from "../core/sessions/catalog.ts";
export { settle, type Settlement, type SettleOptions } from "../core/settle/settle.ts";
export type { Pulled } from "../core/share/pull.ts";
export type { Pushed } from "../core/share/push.ts";
export { addRemote, type Remote } from "../core/share/remotes.ts";
export { readStats, type Stats, type StatsOptions } from "../core/stats/stats.ts";
export { type ContextEvent, readView } from "../core/view/read-view.ts";

// Services
export { Agent, type StoreKind } from "../core/agents/home.ts";
export { Cache } from "../core/log/cache.ts";
export { Digest } from "../core/log/digest.ts";
export * from "../core/log/event-store.ts";
export { Repository } from "../core/projection/repository.ts";
export type { NativeRecord } from "../core/runtime/record.ts";
export { type Client, type NativeSession, Runtime } from "../core/runtime/runtime.ts";
export { Secrets } from "../core/secrets/secrets.ts";

// The other services are exported as types, so that a program's declarations can name what it needs.
export type { Home, Whereabouts } from "../core/agents/home.ts";
export type { Checkout } from "../core/code/checkout.ts";
export type { Settings } from "../core/config/settings.ts";
export type { CodeHistory } from "../core/links/code-history.ts";
export type { WorkIndex } from "../core/links/work-index.ts";
export type { WorkTree } from "../core/links/work-tree.ts";
export type { LogKeeper } from "../core/log/keeper.ts";
export type { RepositoryKeeper } from "../core/projection/keeper.ts";
export type { Workspace } from "../core/reasoning/workspace.ts";
export type { TextIndex } from "../core/search/text-index.ts";
export type { Objects } from "../core/share/objects.ts";
export type { Transport } from "../core/share/transport.ts";
export type { StatsIndex } from "../core/stats/stats.ts";

// So are the unions of services in the use cases' signatures.
export type { AgentServices } from "../core/agents/home.ts";
export type { Checking } from "../core/doctor/check-git.ts";
export type { Erasing } from "../core/erase/forget.ts";
export type { Questioning } from "../core/links/question.ts";
export type { Projecting } from "../core/projection/write.ts";
export type { Reasoner } from "../core/reasoning/thoughts.ts";
export type { Recording } from "../core/record/watchlist.ts";
export type { Resolving } from "../core/refs/current.ts";
export type { Searching } from "../core/search/search.ts";
export type { Writing } from "../core/sessions/append.ts";
export type { Reading } from "../core/sessions/records.ts";
export type { Settling } from "../core/settle/booking.ts";
export type { Sharing } from "../core/share/contact.ts";

// Layers
export {
  type AgentOptions,
  type InAgent,
  type InProject,
  type InStore,
  layerAgent,
  layerGit,
  layerProject,
  layerStandalone,
} from "./agent.ts";
export { layerToolkit } from "./machine.ts";
export { layerFileSystem } from "./stores/filesystem/index.ts";
export { layerLevel } from "./stores/level.ts";
export { layerMemory } from "./stores/memory.ts";
