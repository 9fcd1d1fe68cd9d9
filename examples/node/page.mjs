// Writes a post through one follower, and builds its page from another. The ticket makes the page show every write.
// Usage: node page.mjs [URL to write to [URL to read from]]
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const [writeUrl = "http://127.0.0.1:7070", readUrl = writeUrl] = process.argv.slice(2);
const ATTEMPTS = 4;

// One for each user. A web application keeps the ticket in a cookie or with the session.
const session = { ticket: "" };

async function call(method, url, body = {}) {
  // Every attempt has the same key, so a write takes effect once even if its first reply was lost.
  const headers = { "Tao-Ticket": session.ticket, "Idempotency-Key": randomUUID() };
  for (let attempt = 1; ; attempt++) {
    try {
      const reply = await fetch(url, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(15_000) });
      // The new ticket includes the one that was sent. Those of concurrent writes can be joined with commas.
      session.ticket = reply.headers.get("Tao-Ticket") ?? session.ticket;
      return valueOf(reply.status, await reply.json());
    } catch (error) {
      const mayPass = error.status === undefined || [429, 503, 504].includes(error.status);
      if (!mayPass || attempt === ATTEMPTS) throw error;
      await sleep(100 * 2 ** attempt);
    }
  }
}

function valueOf(status, body) {
  if (status < 300) return body;
  throw Object.assign(new Error(`${body.code}: ${body.detail}`), { status });
}

// Ids stay strings throughout, because a JavaScript number cannot hold all of them.
const create = async (type, fields) => (await call("POST", `${writeUrl}/v1/objects/${type}`, { fields })).id;
const link = (id1, atype, id2) => call("PUT", `${writeUrl}/v1/assocs/${id1}/${atype}/${id2}`);

// A batch answers 200 even when some of its operations fail, so each status counts.
async function readAll(ops) {
  const { results } = await call("POST", `${readUrl}/v1/batch`, { ops });
  return results.map(({ status, body }) => (status === 404 ? null : valueOf(status, body)));
}

async function postPage(viewer, id) {
  const [post, likes, myLike, thread] = await readAll([
    { op: "obj_get", type: "post", id },
    { op: "assoc_count", id1: id, atype: "liked_by" },
    { op: "assoc_get", id1: viewer, atype: "likes", id2: id },
    { op: "assoc_range", id1: id, atype: "has_comment", order: "asc", limit: 20, expand: true },
  ]);
  if (!post) return "No such post";
  const texts = [post, ...thread.assocs.map((edge) => edge.object).filter(Boolean)].map((each) => each.fields);
  const authors = await readAll(texts.map(({ author }) => ({ op: "obj_get", type: "user", id: author })));
  const [title, ...comments] = texts.map(({ text }, i) => `${authors[i]?.fields.name ?? "(deleted)"}: ${text}`);
  return [`${title} [likes ${likes.count}${myLike ? " with yours" : ""}]`, ...comments].join("\n  ");
}

try {
  const ada = await create("user", { name: "Ada" });
  const bob = await create("user", { name: "Bob" });
  const post = await create("post", { author: ada, text: "The engine runs!" });
  await link(ada, "authored", post);
  await link(bob, "likes", post);
  await link(post, "has_comment", await create("comment", { author: bob, text: "Congratulations" }));
  console.log(await postPage(bob, post));
} catch (error) {
  console.error(`page.mjs: ${error.cause?.message ?? error.message}`);
  process.exitCode = 1;
}
