import { randomBytes, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import { HttpServerRequest } from "effect/http/HttpServerRequest";
import * as Response from "effect/http/HttpServerResponse";
import * as Result from "effect/Result";
import type * as Scope from "effect/Scope";
import { type AgitError, Failure, NotFound } from "../../core/errors.ts";
import { catchUpProject } from "../../core/record/watchlist.ts";
import { explain } from "../shell/failure.ts";
import type { Progress } from "../terminal/progress.ts";
import type { Route } from "./address.ts";
import { contentPolicy } from "./html/document.ts";
import { el } from "./html/html.ts";
import { commitPage, commitsPage } from "./pages/commits.ts";
import { graphPage } from "./pages/graph.ts";
import type { Handler, Serving } from "./pages/handler.ts";
import { logPage, viewPage } from "./pages/log.ts";
import { agentsPage, sessionsPage, statsPage } from "./pages/overview.ts";
import { searchPage } from "./pages/search.ts";
import { showPage } from "./pages/show.ts";
import { makePatience } from "./patience.ts";
import { type Page, pageText } from "./render/frame.ts";

const loopback = "127.0.0.1";

const handlers = new Map<string, Handler>(
  Object.entries({
    agents: agentsPage,
    sessions: sessionsPage,
    graph: graphPage,
    stats: statsPage,
    search: searchPage,
    show: showPage,
    log: logPage,
    view: viewPage,
    commits: commitsPage,
    commit: commitPage,
  } satisfies Record<Route, Handler>),
);

const headers = {
  "content-security-policy": `${contentPolicy}; frame-ancestors 'none'`,
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

const refuse = (status: number, reason: string): Response.HttpServerResponse =>
  Response.text(`${reason}\n`, { status, headers });

const send = (status: number, page: Page): Response.HttpServerResponse =>
  Response.text(pageText(page), { status, headers, contentType: "text/html; charset=utf-8" });

/** By the exit code that the failure would have. */
const statuses: Readonly<Record<number, number>> = { 2: 400, 3: 404, 8: 400 };

const sendFailure = (cause: Parameters<typeof explain>[0]): Response.HttpServerResponse => {
  const { code, message, fix } = explain(cause);
  const status = statuses[code] ?? 500;
  const title = status === 404 ? "Not found" : "This cannot be shown";
  const advice = el("p", "soft", fix?.startsWith("agit ") ? ["In a terminal: ", el("code", "", fix)] : fix);
  return send(status, { title, content: [el("h1", "", title), el("p", "typed", message), advice] });
};

/** The page has no script, so the browser is told to ask again. */
const sendProgress = ({ label, done, total }: Progress): Response.HttpServerResponse => {
  const content = [
    el("h1", "", label),
    el("progress", { value: done, max: total, "aria-label": label }),
    el("p", "soft", `${done} of ${total}. This is needed once, and your page follows by itself.`),
  ];
  return Response.setHeader(send(202, { title: label, content }), "refresh", "1");
};

const pageAt = (route: string, query: URLSearchParams): ReturnType<Handler> =>
  Effect.andThen(
    catchUpProject,
    () => handlers.get(route || "agents")?.(query) ?? Effect.fail(new NotFound({ message: "There is no such page." })),
  );

const isSame = (given: Buffer, token: Buffer): boolean =>
  given.length === token.length && timingSafeEqual(given, token);

/**
 * Serves the page until the scope closes, and succeeds with the URL that addresses are relative to. The token is in the
 * path, since a browser would send a cookie to every other port of this host too.
 */
export const serve = Effect.fnUntraced(function* (
  port: number,
): Effect.fn.Return<string, Failure, Serving | Scope.Scope> {
  const token = randomBytes(16).toString("hex");
  const listener = createServer();
  const server = yield* Effect.mapError(
    NodeHttpServer.make(() => listener, { host: loopback, port, gracefulShutdownTimeout: 0 }),
    ({ cause }) =>
      new Failure({
        message: `Cannot listen on port ${port}: ${cause instanceof Error ? cause.message : String(cause)}`,
        fix: "Leave out --port, and agit takes a free one.",
      }),
  );
  const patiently = makePatience<Page, AgitError, Serving>(yield* Effect.scope);
  const answer = Effect.gen(function* () {
    const request = yield* HttpServerRequest;
    // A foreign site whose name has been pointed at this machine still sends that name. Any port will do, for a tunnel.
    if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(request.headers["host"] ?? ""))
      return refuse(403, "This page is only for localhost.");
    const [, given = "", route, query] = /^\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(request.url) ?? [];
    if (!isSame(Buffer.from(given), Buffer.from(token)))
      return refuse(403, "Open the whole address that `agit ui` printed.");
    if (request.method !== "GET" && request.method !== "HEAD") return refuse(405, "This page is read-only.");
    if (route === undefined) return Response.redirect(`/${token}/`, { headers });
    const asked = new URLSearchParams(query);
    // Searches wait for one index, whatever their words.
    const key = route === "search" && asked.get("q") ? route : request.url;
    return yield* patiently(key, pageAt(route, asked)).pipe(
      Effect.map(Result.match({ onSuccess: (page) => send(200, page), onFailure: sendProgress })),
      Effect.catchCause((cause) =>
        Cause.hasInterruptsOnly(cause) ? Effect.interrupt : Effect.succeed(sendFailure(cause)),
      ),
    );
  });
  yield* server.serve(Effect.interruptible(answer));
  // A browser keeps spare connections open, which would hold up the exit.
  yield* Effect.addFinalizer(() => Effect.sync(() => listener.close().closeAllConnections()));
  return `http://${loopback}:${"port" in server.address ? server.address.port : port}/${token}/`;
});
