// One story, in order, in a real browser. It needs an empty tao with schema.yaml at TAO_URL, and Chromium's path in CHROMIUM.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import createClient from "openapi-fetch";
import { chromium, type Locator, type Page } from "playwright-core";
import type { paths } from "../generated/openapi.js";
import { createdBy, dataOf } from "../src/tao.js";
import { startRelay } from "./relay.js";

const QUERY = "POST /graphql";
const TRANSACTION = "POST /v1/transactions";
const PASSWORD = "correct horse";
const PATIENCE_MS = 20_000;
const MARKUP = `<img src=x> & "engines"`;

const { TAO_URL, CHROMIUM } = process.env;
assert(TAO_URL && CHROMIUM, "set TAO_URL and CHROMIUM");

const tao = createClient<paths>({ baseUrl: TAO_URL });
const relay = await startRelay(TAO_URL);
const app = spawn("node", ["dist/src/main.js"], {
  env: { ...process.env, TAO_URL: relay.url, PORT: "0" },
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => app.kill());
const [ready] = (await Promise.race([once(createInterface(app.stdout), "line"), once(app, "exit")])) as unknown[];
assert(typeof ready === "string", "the application did not start");
const baseURL = ready.replace("Links is ready: ", "");
const browser = await chromium.launch({ executablePath: CHROMIUM });
const ada = await browser.newPage({ baseURL });
const bob = await browser.newPage({ baseURL });
for (const page of [ada, bob]) page.setDefaultTimeout(PATIENCE_MS);

after(async () => {
  await browser.close();
  app.kill();
  relay.close();
});

let isOnTrack = true;

/** Each step builds on the last, so after a failure the rest fail at once. */
function step(name: string, run: () => Promise<void>) {
  void test(name, async () => {
    assert(isOnTrack, "an earlier step failed");
    isOnTrack = false;
    await run();
    isOnTrack = true;
  });
}

/** Holds what the application asks of tao meanwhile against what is expected. */
async function costs<T>(expected: string[], act: () => Promise<T>) {
  relay.seen.length = 0;
  const result = await act();
  assert.deepEqual(relay.seen.map(({ line }) => line), expected);
  return result;
}

async function visit(page: Page, path: string) {
  const response = await costs([QUERY], () => page.goto(path));
  assert.doesNotMatch(relay.seen[0]?.body ?? "", /digest/);
  return response?.status();
}

const click = (target: Locator, ...expected: string[]) =>
  costs(expected, () => Promise.all([target.page().waitForEvent("load"), target.click()]));

const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
const story = (page: Page, title: string) => page.locator(".story", { hasText: title });
const titles = (page: Page) => page.locator(".story h2").allTextContents();
const comments = (page: Page) => page.locator(".comment p").allTextContents();
const counts = async (page: Page) => (await story(page, "engines").innerText()).match(/\d+ (point|comment)s?/g)?.join(", ");
const alert = (page: Page) => page.getByRole("alert").innerText();
const nav = (page: Page) => page.locator("nav").innerText();

async function send(page: Page, name: string, fields: Record<string, string>, ...expected: string[]) {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await click(button(page, name), ...expected);
}

async function submit(page: Page, Title: string, Link: string, ...expected: string[]) {
  await visit(page, "/submit");
  await send(page, "Submit", { Title, Link }, ...expected);
}

async function signIn(page: Page, Name: string) {
  await visit(page, "/signin");
  await send(page, "Sign in", { Name, Password: PASSWORD }, QUERY, "POST /v1/objects/session", QUERY);
}

/** For what tao does in the background. */
async function eventually(holds: () => Promise<boolean>) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    assert(Date.now() < deadline, "it never came true");
    await pause(100);
  }
}

/** Reloads if need be, since on a busy machine a write is answered before its inverse and list entries are stored. */
async function shows(page: Page, read: (page: Page) => Promise<unknown>, expected: unknown) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!isDeepStrictEqual(await read(page), expected) && Date.now() < deadline) {
    await pause(100);
    await visit(page, page.url());
  }
  assert.deepEqual(await read(page), expected);
}

const sessions = async () => dataOf(await tao.GET("/v1/objects/session")).objects;

step("signing up takes one transaction, and a name is taken in any case", async () => {
  await visit(ada, "/");
  await click(link(ada, "Sign up"), QUERY);
  await send(ada, "Sign up", { Name: "Ada", Password: PASSWORD }, TRANSACTION, QUERY);
  assert.match(await nav(ada), /Ada/);
  assert(!relay.seen[0]?.body.includes(PASSWORD));

  await visit(bob, "/signup");
  await send(bob, "Sign up", { Name: "ADA", Password: PASSWORD }, TRANSACTION);
  assert.match(await alert(bob), /taken/);
  await send(bob, "Sign up", { Name: "Bob", Password: "short" });
  assert.match(await alert(bob), /at least 8/);
  await send(bob, "Sign up", { Name: "Bob", Password: PASSWORD }, TRANSACTION, QUERY);
});

step("a submitted title stays text, and the next page carries the write's ticket", async () => {
  await submit(ada, MARKUP, "https://example.org/engines", TRANSACTION, QUERY);
  const [write, read] = relay.seen;
  assert(write?.returnedTicket);
  assert.equal(read?.sentTicket, write.returnedTicket);
  await shows(ada, titles, [MARKUP]);
  assert.equal(await link(ada, MARKUP).getAttribute("href"), "https://example.org/engines");
});

step("a link must be http or https, and one that is known leads to its discussion", async () => {
  await submit(bob, "Script", "javascript:alert(1)", QUERY);
  assert.match(await alert(bob), /http or https/);
  await submit(bob, "Again", "https://EXAMPLE.org/engines", TRANSACTION, "GET /v1/objects/story", QUERY);
  assert.equal(bob.url(), ada.url());
});

step("comments come newest first", async () => {
  await send(bob, "Add comment", { Comment: "<b>Splendid</b>" }, TRANSACTION, QUERY);
  await send(ada, "Add comment", { Comment: "Thank you" }, TRANSACTION, QUERY);
  await shows(ada, comments, ["Thank you", "<b>Splendid</b>"]);
});

step("a vote lifts a story over a newer one, counts once, and can be taken back", async () => {
  await submit(bob, "Looms", "https://example.org/looms", TRANSACTION, QUERY);
  await visit(bob, "/");
  await shows(bob, titles, ["Looms", MARKUP]);
  const vote = button(story(bob, "engines"), "Vote");
  const action = (await vote.locator("..").getAttribute("action")) ?? "";

  await click(vote, TRANSACTION, QUERY);
  await costs([TRANSACTION, QUERY], () => bob.request.post(action, { form: {}, headers: { Origin: baseURL } }));
  await visit(bob, "/");
  await shows(bob, titles, [MARKUP, "Looms"]);
  await shows(bob, counts, "2 points, 2 comments");
  assert.equal(await vote.getAttribute("aria-pressed"), "true");

  await click(vote, QUERY, TRANSACTION, QUERY);
  await shows(bob, titles, ["Looms", MARKUP]);
  await ada.request.post(action.replace(/vote$/, "unvote"), { form: {}, headers: { Origin: baseURL } });
  await visit(bob, "/");
  await shows(bob, counts, "1 point, 2 comments");
  await click(vote, TRANSACTION, QUERY);
});

step("a mute leaves out a user's links and comments, for the one who muted", async () => {
  await visit(ada, "/");
  await click(link(ada, "Bob"), QUERY);
  await click(button(ada, "Mute"), TRANSACTION, QUERY);
  await visit(ada, "/");
  await shows(ada, titles, [MARKUP]);
  await click(link(ada, "2 comments"), QUERY);
  await shows(ada, comments, ["Thank you", "Muted"]);
  await visit(bob, "/");
  await shows(bob, titles, [MARKUP, "Looms"]);

  await visit(ada, "/account");
  await click(button(ada, "Unmute"), TRANSACTION, QUERY);
  await visit(ada, "/");
  await shows(ada, titles, [MARKUP, "Looms"]);
});

step("the front page has 25 stories even with one hidden, and the rest are on the next", async () => {
  const author = createdBy(0, dataOf(await tao.POST("/v1/transactions", {
    body: { ops: [{ op: "obj_add", type: "user", fields: { name: "Cy" } }] },
  })));
  const old = Array.from({ length: 26 }, (_, age) => `Old ${age}`);
  const ops = old.flatMap((title, age) => [
    { op: "obj_add", type: "story", fields: { title, author, url: `https://example.org/${age}`, created: Date.now() } } as const,
    { op: "assoc_add", id1: `$${2 * age}`, atype: "voted_by", id2: author, fields: { weight: -age } } as const,
  ]);
  dataOf(await tao.POST("/v1/transactions", { body: { ops } }));

  await click(button(story(ada, "Looms"), "Hide"), TRANSACTION, QUERY);
  await shows(ada, titles, [MARKUP, ...old.slice(0, 24)]);
  await click(link(ada, "More"), QUERY);
  await shows(ada, titles, old.slice(24));
  assert.equal(await link(ada, "More").count(), 0);

  await visit(ada, "/account");
  await shows(ada, titles, ["Looms"]);
  await click(button(ada, "Unhide"), TRANSACTION, QUERY);
  await shows(ada, titles, []);
});

step("a form on another site writes nothing", async () => {
  const form = { title: "Forged", url: "https://example.org/forged" };
  const response = await costs([], () => ada.request.post("/submit", { form, headers: { Origin: "https://example.org" } }));
  assert.equal(response.status(), 403);
});

step("a cookie is worth nothing once it is altered, or its session is signed out", async () => {
  const context = bob.context();
  const cookie = (await context.cookies()).find(({ name }) => name === "session");
  assert(cookie?.httpOnly);
  await context.addCookies([{ ...cookie, value: `1${cookie.value}` }]);
  await visit(bob, "/");
  await click(button(story(bob, "Old 0"), "Vote"), QUERY);
  assert.match(bob.url(), /signin$/);

  await context.addCookies([cookie]);
  await visit(bob, "/");
  await click(button(bob, "Sign out"), `DELETE /v1/objects/session/${cookie.value.split("-")[0]}`, QUERY);
  await context.addCookies([cookie]);
  await click(button(story(bob, "Old 0"), "Vote"), TRANSACTION, QUERY);
  assert.match(bob.url(), /signin$/);

  await send(bob, "Sign in", { Name: "bob", Password: "wrong horse" }, QUERY);
  assert.match(await alert(bob), /Wrong name or password/);
  await signIn(bob, "bob");
  assert.match(await nav(bob), /Bob/);
});

step("deleting an account takes its links, comments, votes and sessions", async () => {
  const found = dataOf(await tao.GET("/v1/objects/user", { params: { query: { name: "Bob" } } }));
  assert("id" in found);
  await visit(bob, "/account");
  await send(bob, "Delete my account", { Password: "wrong horse" }, QUERY);
  assert.match(await alert(bob), /Nothing was deleted/);
  await visit(bob, "/account");
  await send(bob, "Delete my account", { Password: PASSWORD }, QUERY, `POST /v1/objects/user/${found.id}/erase`, QUERY);
  assert.match(await nav(bob), /Sign in/);

  await visit(ada, "/");
  await shows(ada, async () => (await titles(ada)).includes("Looms"), false);
  await shows(ada, counts, "1 point, 1 comment");
  await eventually(async () => (await sessions()).length === 1);
  assert.equal(await visit(ada, "/users/Bob"), 404);
});

step("a session ends when it expires", async () => {
  const [session] = await sessions();
  assert(session);
  await tao.PATCH("/v1/objects/session/{id}", { params: { path: { id: session.id } }, body: { fields: { until: Date.now() } } });
  await eventually(async () => (await sessions()).length === 0);
  await ada.goto("/account");
  assert.match(ada.url(), /signin$/);
});

step("a page says so when a read fails, and when tao is down", async () => {
  assert.equal(await visit(ada, "/?after=nonsense"), 400);
  assert.match(await alert(ada), /tao could not read this page: after is "nonsense"/);
  relay.close();
  assert.equal((await ada.goto("/"))?.status(), 503);
  assert.match(await alert(ada), /tao does not answer/);
});
