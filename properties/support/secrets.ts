import { createHash } from "node:crypto";

export interface MadeUpSecret {
  readonly kind: string;
  /** What must not leak. It is distinctive enough to be hidden wherever it appears. */
  readonly value: string;
  /** Text in which a scanner can tell that the value is secret. One line, except for private keys. */
  readonly line: string;
}

const DIGITS = "0123456789";
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHANUMERIC = UPPER + UPPER.toLowerCase() + DIGITS;

const base64 = (text: string, encoding: "base64" | "base64url" = "base64"): string =>
  Buffer.from(text).toString(encoding);

const placed = (kind: string, value: string, template: string): MadeUpSecret => ({
  kind,
  value,
  line: template.replace("§", () => value),
});
const bare = (kind: string, value: string): MadeUpSecret => placed(kind, value, "try again with § please");

/** One secret of each kind. They are drawn from the seed at run time, so that no scanner finds one in this file. */
export const madeUpSecrets = (seed: number | string = 0): ReadonlyArray<MadeUpSecret> => {
  let draws = 0;
  const draw = (alphabet: string, length: number): string => {
    const bytes = createHash("shake256", { outputLength: length }).update(`${seed}/${draws++}`).digest();
    return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
  };
  const mixed = (length: number): string => draw(ALPHANUMERIC, length);
  const urlSafe = (length: number): string => draw(`${ALPHANUMERIC}-_`, length - 1) + mixed(1);
  const hex = (length: number): string => draw(`${DIGITS}abcdef`, length);
  const digits = (length: number): string => draw(DIGITS, length);
  const password = (): string => `${mixed(5)}${digits(1)}${draw(UPPER, 1)}${digits(1)}${mixed(8)}`;

  const pem = (kind: string, label: string, prefix: (line: number) => string): MadeUpSecret => {
    const body = Array.from({ length: 4 }, () => mixed(1) + draw(`${ALPHANUMERIC}+/`, 63));
    const lines = [`-----BEGIN ${label} KEY-----`, ...body, `${mixed(22)}==`, `-----END ${label} KEY-----`];
    return { kind, value: body[1]!, line: lines.map((line, i) => prefix(i + 1) + line).join("\n") };
  };
  const jwt = [{ alg: "HS256" }, { sub: digits(10) }].map((part) => base64(JSON.stringify(part), "base64url"));

  return [
    bare("anthropic", `sk-ant-api03-${urlSafe(93)}AA`),
    bare("openai", `sk-proj-${urlSafe(120)}`),
    bare("openai-legacy", `sk-${mixed(48)}`),
    bare("openrouter", `sk-or-v1-${hex(64)}`),
    bare("groq", `gsk_${mixed(52)}`),
    bare("huggingface", `hf_${mixed(34)}`),
    bare("github", `ghp_${mixed(36)}`),
    bare("github-fine-grained", `github_pat_${mixed(22)}_${mixed(59)}`),
    bare("gitlab", `glpat-${urlSafe(20)}`),
    bare("aws-access-key", `AKIA${draw(`${UPPER}234567`, 16)}`),
    bare("google-api", `AIza${urlSafe(35)}`),
    bare("google-oauth", `ya29.${urlSafe(120)}`),
    bare("digitalocean", `dop_v1_${hex(64)}`),
    bare("databricks", `dapi${hex(32)}`),
    bare("vault", `hvs.${urlSafe(90)}`),
    bare("npm", `npm_${mixed(36)}`),
    bare("pypi", `pypi-AgE${urlSafe(150)}`),
    bare("docker", `dckr_pat_${urlSafe(27)}`),
    bare("stripe", `sk_live_${mixed(24)}`),
    bare("stripe-webhook", `whsec_${mixed(32)}`),
    bare("shopify", `shpat_${hex(32)}`),
    bare("slack", `xoxb-${digits(12)}-${digits(13)}-${mixed(24)}`),
    bare("sendgrid", `SG.${urlSafe(22)}.${urlSafe(43)}`),
    bare("linear", `lin_api_${mixed(40)}`),
    bare("telegram", `${digits(10)}:AA${urlSafe(33)}`),
    bare("age", `AGE-SECRET-KEY-1${draw(UPPER + DIGITS, 58)}`),
    bare("jwt", [...jwt, urlSafe(43)].join(".")),
    placed("slack-webhook", `hooks.slack.com/services/T${digits(8)}/B${digits(8)}/${mixed(24)}`, "post to https://§"),
    pem("pem", "RSA PRIVATE", () => ""),
    pem("pem-numbered", "OPENSSH PRIVATE", (line) => `${String(line).padStart(6)}→`),
    pem("pem-in-diff", "PRIVATE", () => "+"),
    placed("bearer-header", mixed(40), 'curl -H "Authorization: Bearer §" localhost'),
    placed("basic-header", base64(`deploy:${password()}`), "Authorization: Basic §"),
    placed("api-key-header", hex(32), "curl -H 'X-Api-Key: §' localhost"),
    placed("url-password", password(), "postgres://app:§@db.internal:5432/app"),
    placed("url-encoded-password", `${password()}%40%2F`, "mongodb+srv://app:§@db.internal/app"),
    placed("url-query", mixed(32), "GET /v1/items?access_token=§&page=2"),
    placed("connection-string", password(), "Server=db;User Id=sa;Password=§;Encrypt=true"),
    placed("azure-account-key", `${mixed(86)}==`, "AccountName=logs;AccountKey=§;EndpointSuffix=local"),
    placed("aws-secret-key", `${mixed(20)}/${mixed(9)}+${mixed(9)}`, "aws_secret_access_key = §"),
    placed("env", password(), "DB_PASSWORD=§"),
    placed("env-quoted", `${password()} é$!&`, "export SMTP_PASS='§'"),
    placed("env-secret", hex(64), "SECRET_KEY_BASE=§"),
    placed("yaml", password(), "  password: §"),
    placed("json", password(), '{"user": "app", "password": "§"}'),
    placed("json-client-secret", `${mixed(5)}~${mixed(30)}`, '{"clientSecret":"§"}'),
    placed("xml", password(), "<password>§</password>"),
    placed("code", mixed(32), 'const apiKey = "§";'),
    placed("flag", password(), "deploy --password § --yes"),
    placed("curl-user", password(), "curl -s -u admin:§ localhost"),
    placed("mysql-flag", password(), "mysql -u root -p§ app"),
    placed("sql", password(), "CREATE USER app WITH PASSWORD '§';"),
    placed("sentence", `${password()}&3`, "I think the password is §, so try that"),
    placed("login-pair", `${password()}!`, "log in with admin / § and look"),
    placed("netrc", password(), "machine git.internal login app password §"),
  ];
};
