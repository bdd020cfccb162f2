import { createHash, generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { madeUpSecrets } from "../../properties/support/secrets.ts";
import { masker } from "./mask/masker.ts";
import { scan } from "./scan/scan.ts";

const made = (kind) => madeUpSecrets().find((secret) => secret.kind === kind).value;
const noise = (length) => createHash("shake256", { outputLength: length }).update("noise").digest();
const clean = (text) =>
  masker(scan(text))
    .text(text)
    .replace(/\[masked:[a-z0-9-]+\]/g, "§");
const redact = (text, ...values) => masker(values.map((value) => ({ rule: "x", value }))).text(text);
const record = (text) => JSON.stringify({ text: `\n${text}\n`, id: "next" });
const call = (text) => JSON.stringify({ arguments: record(text) });
const carriers = [(text) => text, record, call];

describe("scan", () => {
  test.each([
    ["postgres://postgres:§@localhost/postgres", "postgres"],
    ["redis://:§@cache:6379", "p@ss:w0rd!"],
    ["amqp://app:§@queue", "a1b2/c3d4+e5"],
    ["POSTGRES_PASSWORD=§\nUSER=postgres", "postgres"],
    ["POSTGRES_PASSWORD: §\nimage: postgres", "postgres"],
    ["     3→DB_PASS=§ # staging", "Tr0ub4dor&3"],
    ["-DB_PASSWORD=§", "pä$$wörd#1"],
    ["DB_PASSWORD=§", "back\\slash9"],
    ["\u001b[32mDB_PASSWORD=§\u001b[0m", "hunter2"],
    ["PGPASSWORD=§ psql -h db", "s3cret"],
    ["JWT_SECRET=§", "supersecret"],
    ["ENV DB_PASSWORD §", "hunter2"],
    ["url: ${DB_PASSWORD:-§}", "hunter2"],
    ["spring.datasource.password=§", "Summer2024!"],
    ["password = §", "k8Fq2LmZ7x"],
    ["password = §", "hunter2"],
    ["[client]\n  password = §\n", "hunter2"],
    ["[client]\npassword = §\nport = 3306", "tulip"],
    ["    12→db_password = §", "tulip"],
    ["use password: § and go on", "hunter2"],
    ["user: bob, password: §, thanks", "s3cret!"],
    ["the password is §", "Tr0ub4dor&3"],
    ["The password is §. Try it.", "tulip"],
    ["the password for the staging database is now §, I think", "p@ssw0rd"],
    ["the password is §", noise(13).toString("base64")],
    ["the password is §, I think", "k8Fq/2LmZ7x"],
    ['the password is "§"', "k8|Fq=2L"],
    ["the password is §.", "x7-Kq92Lm"],
    ["my passcode is §", "482913"],
    ['the passphrase is "§" for now', "correct horse battery staple"],
    ["the password is `§` there", "Tulip"],
    ["**Password:** §", "hunter2"],
    ["I changed the password to § yesterday", "Summer2024"],
    ["connect as bob with password § and look", "hunter2"],
    ["log in as bob, password §.", "tulip"],
    ["log in with admin / §", "admin"],
    ["the password is “§”, I think", "V3ryS3cret"],
    ["Password for bob: §", "P@ss(w0rd)"],
    ["use § as the password", "hunter2"],
    ["log in with admin / §", "s3cret!"],
    ["Sign in to the dashboard as bob@shop.test / § and look", "hunter2"],
    ["the credentials are admin:§.", "hunter2"],
    ["my API key is §.", noise(16).toString("hex")],
    ["password: §", "BlueHorse42"],
    ["password: §", "s3cr3t"],
    ["db.password=§", "Lion7Mane3x"],
    ["deploy --password § --yes", "hunter2"],
    ['{"password":"§","user":"admin"}', "admin"],
    ['{"password": "§"}', "correct horse battery staple"],
    ["{'db_password': '§'}", 'quo"te\\d1'],
    ['curl -d "{\\"password\\":\\"§\\"}"', "hunter2"],
    ["SECRET_KEY = '§'", "django-insecure-x(2k!9@b#q=7^m&z"],
    ["define('DB_PASSWORD', '§');", "hunter2"],
    ["- name: DB_PASSWORD\n  value: §", "postgres"],
    ['{"name": "DB_PASSWORD", "value": "§"}', "hunter2"],
    ["//registry.test/:_authToken=§", noise(16).toString("hex")],
    ["Cookie: theme=dark; sessionid=§; lang=en", noise(16).toString("hex")],
    ["https://files.test/a?sv=1&sig=§&se=2", encodeURIComponent(noise(32).toString("base64"))],
    ["next=%2F%3Fkey%3D§", made("github")],
    ["-§", made("anthropic")],
  ])("hides exactly the value in %j", (template, value) => {
    for (const carry of carriers) expect(clean(carry(template.replace("§", () => value)))).toBe(carry(template));
  });

  test.each([
    "password: string;",
    "password: str",
    "password: Utf8String",
    "password: Option<String>,",
    "password: SecretStr = Field()",
    "connect(user=user, password=password)",
    "def login(raw):\n    password = raw\n    self.password = password2",
    "The password is wrong. The password is required, and the password is hashed.",
    "if the password is shorter than 12 characters, or the password is SHA-256 hashed",
    "the password is base64-encoded; the password is `user.password`; the password is 8+ characters",
    "Password:\nubuntu@ip-10-0-0-1:~$ ls",
    "a passphrase ed25519 key, the password ABC-123 ticket, password #1234, and the password auth.ts:120 checks",
    "move the password to 1Password. The password is cleartext. Fill in the user name and password boxes.",
    "pass the password to bcrypt, and the password to argon2id",
    "log in with Google / GitHub, or sign in with email/password, or log in with OAuth2/OIDC",
    "the credentials are in ~/.aws/credentials, and login: https://sso.test/v2",
    "the token is invalid_or_expired_session_token",
    "const password = await readPassword();",
    "token = response.data.access_token2",
    "apiKey: process.env.API_KEY!,",
    "if (password === confirmation) {",
    'print("Password: " + password + "!")',
    'url = "password="+secret+"&user="',
    'label: { password: "Enter your password" }',
    "DB_PASSWORD=$DB_PASSWORD API_TOKEN=${TOKEN} SECRET=$(cat file)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your-key> BOT_TOKEN=your_bot_token GH_TOKEN=***",
    "DB_PASSWORD=\nDB_HOST=localhost",
    "DB_PASSWORD_FILE=/run/secrets/db PWD=/home/me",
    "postgres://user:password@host postgres://%s:%s@%s http://localhost:3000/@me",
    "--- PASS: TestLogin2 (0.01s)",
    "use the --password flag",
    "Bearer authentication and Basic configuration",
    "sk-learn-pipeline-with-scaling",
    `ghp_${"x".repeat(36)}`,
    'const HEADER = "-----BEGIN PRIVATE KEY-----"; parsePrivateKeyFromPemEncodedStringOrThrowError(text)',
    JSON.stringify({
      input_tokens: 12345678,
      key: noise(20).toString("hex"),
      nextPageToken: noise(18).toString("base64"),
    }),
  ])("leaves %j alone", (text) => {
    for (const carry of carriers) expect(scan(carry(text))).toEqual([]);
  });

  test("leaves signatures, encrypted content and images alone", () => {
    const blob = noise(3_000_000);
    expect(
      scan(JSON.stringify({ signature: blob.toString("base64"), encrypted_content: blob.toString("base64url") })),
    ).toEqual([]);
  });

  test("finds a key across the edge of a block", () => {
    const value = made("github");
    for (let back = 0; back < 6; back++) {
      expect(scan(" ".repeat(2 ** 19 - back) + value)).toEqual([{ rule: "github-token", value }]);
    }
  });

  describe("a private key", () => {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
    const lines = privateKey.export({ type: "pkcs8", format: "pem" }).trim().split("\n");

    test.each([
      ["from grep", lines.map((line, i) => `deploy/id.pem:${i}:${line}`).join("\n")],
      ["on one line", lines.join(" ")],
      ["in a JSON file", JSON.stringify({ private_key: lines.join("\n") })],
      ["as the lines of a patch", JSON.stringify(lines.map((line) => `+${line}`))],
      ["without its end", lines.join("\n").slice(0, 320)],
      ["without its beginning", lines.slice(5).join("\r\n")],
      ["in base64", Buffer.from(lines.join("\n")).toString("base64")],
    ])("is hidden %s", (_, text) => {
      for (const carry of carriers) expect(clean(carry(text))).not.toMatch(/[A-Za-z0-9+/]{12}/);
    });
  });
});

describe("masker", () => {
  test("returns the same array when nothing is replaced", () => {
    const bytes = new Uint8Array(noise(100));
    expect(masker([{ rule: "x", value: "absent value" }]).bytes(bytes)).toBe(bytes);
  });

  test("hides a value as other programs spell it", () => {
    expect(redact('{"a":"p\\u00e4/ss&1","b":"pä/ss\\u00261","c":"pä\\/ss&1","d":"p%C3%A4%2Fss%261"}', "pä/ss&1")).toBe(
      '{"a":"[masked:x]","b":"[masked:x]","c":"[masked:x]","d":"[masked:x]"}',
    );
    expect(redact("p@ss word", "p%40ss%20word")).toBe("[masked:x]");
  });

  test.each([
    ['{"n":482913,"s":"pin 482913"}\r\npin 482913', "482913", '{"n":"§","s":"pin §"}\r\npin §'],
    ['{"value": [-482913.0, 1482913], "cvv": 482}', "482913", '{"value": ["§", 1482913], "cvv": 482}'],
    ['{"cvv":482,"id":482,"input_tokens":482}', "482", '{"cvv":"§","id":482,"input_tokens":482}'],
    ['{"durationMs":4200,"pin":4200}', "4200", '{"durationMs":4200,"pin":"§"}'],
    [JSON.stringify({ arguments: '{"pin":4200}' }), "4200", JSON.stringify({ arguments: '{"pin":"§"}' })],
    ['{"answers":{"Is hunter2 right?":"yes"}}', "hunter2", '{"answers":{"Is § right?":"yes"}}'],
    ['{"backups":{"/tmp/tulip/a.ts":1,"tulip":2}}', "tulip", '{"backups":{"/tmp/§/a.ts":1,"§":2}}'],
    ['{"type":"message","message":"a message"}', "message", '{"type":"message","message":"a §"}'],
    ['{"parentUuid":null,"my parent":"parent"}', "parent", '{"parentUuid":null,"my §":"§"}'],
    ['{"type":"hunter2"}', "hunter2", '{"type":"§"}'],
  ])("in %s hides %s as a key or a number, and keeps the record's structure", (text, value, expected) => {
    expect(redact(text, value)).toBe(expected.replaceAll("§", "[masked:x]"));
  });

  test("finds a password that is a JSON number", () => {
    expect(clean('{"password":48291375,"port":5432}')).toBe('{"password":"§","port":5432}');
  });

  test("hides a value of several lines", () => {
    expect(redact('one\ntwo\n{"a":"one\\ntwo"}', "one\ntwo")).toBe('[masked:x]\n[masked:x]\n{"a":"[masked:x]"}');
  });

  test("spares a short value inside base64, but not inside a long path", () => {
    const blob = noise(300).toString("base64");
    const value = blob.slice(100, 106);
    const path = "/some/long/folder".repeat(5);
    expect(redact(`${blob} ${path}/${value}`, value)).toBe(`${blob} ${path}/[masked:x]`);
  });

  test("hides an ordinary word only where it is the whole password", () => {
    const { text } = masker([{ rule: "x", value: "test", after: "PASS=" }]);
    expect(text("test PASS=test PASS=testing")).toBe("test PASS=[masked:x] PASS=testing");
  });
});
