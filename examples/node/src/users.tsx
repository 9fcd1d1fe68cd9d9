// A user's public page, and mutes.
import { Hono } from "hono";
import type { Env } from "./context.js";
import { ID, redirectBack } from "./forms.js";
import { Action, counted, More, Page } from "./layout.js";
import { readPage, ViewerFields, writeAsUser } from "./sessions.js";
import { StoryFields, StoryList } from "./story-list.js";
import { dataOf, graphql } from "./tao.js";

const ProfileQuery = graphql(
  `query Profile($session: ID!, $me: ID!, $name: String!, $after: String) {
    ...Viewer
    user(name: $name) {
      id name
      muted_by { has(id: $me) }
      submitted(first: 25, after: $after) { count nodes { ...Story } pageInfo { hasNextPage endCursor } }
    }
  }`,
  [ViewerFields, StoryFields],
);

export const users = new Hono<Env>();

users.get("/users/:name", async (c) => {
  const { viewer, user } = await readPage(c, ProfileQuery, { name: c.req.param("name"), after: c.req.query("after") });
  if (!user) return c.notFound();
  const muted = user.muted_by.has;
  return c.html(
    <Page title={user.name ?? ""} viewer={viewer}>
      <h1>{user.name}</h1>
      <div class="details">
        <span>{counted(user.submitted.count, "link")}</span>
        {viewer && viewer.id !== user.id && (
          <Action to={`/users/${user.id}/${muted ? "unmute" : "mute"}`}>{muted ? "Unmute" : "Mute"}</Action>
        )}
      </div>
      <StoryList stories={user.submitted.nodes} viewer={viewer} />
      <More pageInfo={user.submitted.pageInfo} />
    </Page>,
  );
});

users.post(`/users/${ID}/mute`, async (c) => {
  const id = c.req.param("id");
  const reply = await writeAsUser(c, (me) => [
    { op: "require_object", type: "user", id },
    { op: "assoc_add", id1: me, atype: "mutes", id2: id },
  ]);
  if (reply.error?.code === "condition_failed") return c.notFound();
  dataOf(reply);
  return redirectBack(c);
});

users.post(`/users/${ID}/unmute`, async (c) => {
  dataOf(await writeAsUser(c, (me) => [{ op: "assoc_delete", id1: me, atype: "mutes", id2: c.req.param("id") }]));
  return redirectBack(c);
});
