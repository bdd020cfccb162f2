import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { type Mask, Secrets } from "../secrets/secrets.ts";
import { allFailed, type Failed, faultOf, noProvider } from "./failure.ts";
import { type Candidate, lineup, type ModelOptions, usableProviders } from "./lineup.ts";
import type { Model, ModelError, ModelRequest, Reply, Tokens } from "./model.ts";
import { holdsRecorded, maskedPrompt, withoutRecorded } from "./prompt.ts";
import { type Prompt, ProviderError, Providers } from "./provider.ts";

const defaultMaxTokens = 16_000;
const firstBackoffMs = 500;
const longestWaitMs = 60_000;
const longestDetail = 400;
const noTokens: Tokens = { input: 0, output: 0 };

/** Local servers take any word as a key, and hiding "ollama" all over a diff would only damage it. */
const shortestRealKey = 12;

/** How long to wait before asking the same model again, if that is worth it. */
const waitBeforeRetry = ({ reason, retryAfterMs }: ProviderError, retried: number): number | undefined => {
  if (reason !== "busy" && reason !== "cut") return undefined;
  const wait = retryAfterMs ?? firstBackoffMs * 2 ** retried;
  return wait <= longestWaitMs ? wait : undefined;
};

const concernsProvider = ({ reason }: ProviderError): boolean => ["auth", "unreachable", "timeout"].includes(reason);

/** The policy that is the same for every provider. */
export const makeModel = Effect.fnUntraced(function* (
  options: ModelOptions,
): Effect.fn.Return<Model["Service"], never, Providers | Secrets> {
  const providers = yield* Providers;
  const secrets = yield* Secrets;
  const keys: ReadonlyArray<Mask> = Object.values(options.connections).flatMap(({ key }) =>
    key ? [{ rule: "api-key", value: key }] : [],
  );

  const presentable = (error: ProviderError): ProviderError => {
    const masked = secrets.masker([...keys, ...secrets.scan(error.detail)]).text(error.detail);
    const detail = masked.replace(/[\s\p{Cc}]+/gu, " ").slice(0, longestDetail);
    const { reason, fix, retryAfterMs, tokens } = error;
    return new ProviderError({ reason, detail, fix, retryAfterMs, tokens });
  };

  const attempt = Effect.fnUntraced(function* (
    { provider, model, seesRecorded }: Candidate,
    prompt: Prompt,
    { maxTokens = providers[provider].maxTokens ?? defaultMaxTokens, onText, onAttempt }: ModelRequest,
  ): Effect.fn.Return<Reply, ProviderError> {
    const started = yield* Clock.currentTimeMillis;
    const report = Effect.fnUntraced(function* (tokens: Tokens, error?: string): Effect.fn.Return<number> {
      const latencyMs = (yield* Clock.currentTimeMillis) - started;
      if (onAttempt) yield* onAttempt({ provider, model, tokens, latencyMs, error });
      return latencyMs;
    });
    const allowed = seesRecorded ? prompt : withoutRecorded(prompt);
    const { text, calls, tokens, signed } = yield* providers[provider]
      .send({ ...allowed, ...options.connections[provider], model, maxTokens, onText })
      .pipe(
        Effect.timeoutOrElse({
          duration: options.timeoutSeconds * 1000,
          orElse: () =>
            Effect.fail(
              new ProviderError({ reason: "timeout", detail: `timed out after ${options.timeoutSeconds} s` }),
            ),
        }),
        Effect.tap((answer) => faultOf(answer) ?? Effect.void),
        Effect.mapError(presentable),
        Effect.onInterrupt(() => report(noTokens, "interrupted")),
        Effect.tapError((error) => report(error.tokens ?? noTokens, error.detail)),
      );
    const recorded = seesRecorded && holdsRecorded(prompt);
    const parts = [{ type: "text", text } as const, ...calls].map((part) => ({ ...part, recorded }));
    const withheld = !seesRecorded && holdsRecorded(prompt);
    const latencyMs = yield* report(tokens);
    const message = { from: "assistant", parts, signed } as const;
    return { provider, model, text, calls, message, withheld, tokens, latencyMs };
  });

  const withRetries = (once: Effect.Effect<Reply, ProviderError>, retried = 0): Effect.Effect<Reply, ProviderError> =>
    Effect.catch(once, (error) => {
      const wait = retried < options.retries ? waitBeforeRetry(error, retried) : undefined;
      return wait === undefined ? Effect.fail(error) : Effect.delay(withRetries(once, retried + 1), wait);
    });

  const ask = Effect.fn("Model.ask")(function* (request: ModelRequest): Effect.fn.Return<Reply, ModelError> {
    const known = [...keys.filter(({ value }) => value.length >= shortestRealKey), ...(request.masks ?? [])];
    const prompt = maskedPrompt(request, secrets, known);
    const failures: Array<Failed> = [];
    for (const candidate of lineup(request, options, providers)) {
      if (failures.some(({ provider, error }) => provider === candidate.provider && concernsProvider(error))) continue;
      const outcome = yield* Effect.result(withRetries(attempt(candidate, prompt, request)));
      if (outcome._tag === "Success") return outcome.success;
      failures.push({ ...candidate, error: outcome.failure });
    }
    const [first, ...others] = failures;
    return yield* first ? allFailed(first, others) : noProvider(options.provider);
  });

  return { available: Effect.succeed(usableProviders(options).length > 0), ask };
});
