// Signing up, in and out, and the account's own page.
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Env } from "./context.js";
import { formField } from "./forms.js";
import { Action, Alert, More, Page, UserLink } from "./layout.js";
import { digestOf, matches } from "./passwords.js";
import {
  forgetSession, NOBODY, readPage, readViewer, rememberSession, sessionEnd, sessionOf, ViewerFields, type Viewer,
} from "./sessions.js";
import { StoryFields, StoryList } from "./story-list.js";
import { createdBy, dataOf, graphql, graphqlClient, httpClient } from "./tao.js";

const NAME = /^\w{2,20}$/;
const PASSWORD_MIN = 8;

const AccountQuery = graphql(
  `query Account($session: ID!, $me: ID!, $mutesAfter: String, $hidAfter: String) {
    ...Viewer
    mutes(id: $me, first: 25, after: $mutesAfter) { nodes { id name } pageInfo { hasNextPage endCursor } }
    hid(id: $me, first: 25, after: $hidAfter) { nodes { ...Story } pageInfo { hasNextPage endCursor } }
  }`,
  [ViewerFields, StoryFields],
);

// Only these two select a digest, and neither is a page's.
const SignInQuery = graphql(`query SignIn($name: String!) { user(name: $name) { id digest } }`);
const DeletionQuery = graphql(`query Deletion($session: ID!) { session(id: $session) { user { id digest } } }`);

const CredentialsPage = (props: { viewer: Viewer; isNew: boolean; name?: string; problem?: string }) => {
  const title = props.isNew ? "Sign up" : "Sign in";
  return (
    <Page title={title} viewer={props.viewer}>
      <h1>{title}</h1>
      <Alert message={props.problem} />
      <form class="fields" method="post">
        <label>Name <input name="name" value={props.name} required autocomplete="username" /></label>
        <label>
          Password <input name="password" type="password" required autocomplete={props.isNew ? "new-password" : "current-password"} />
        </label>
        <button>{title}</button>
      </form>
    </Page>
  );
};

export const accounts = new Hono<Env>();

accounts.get("/signup", async (c) => c.html(<CredentialsPage viewer={await readViewer(c)} isNew />));

accounts.post("/signup", async (c) => {
  const name = (await formField(c, "name")).trim();
  const password = await formField(c, "password");
  const refuse = (problem: string) => c.html(<CredentialsPage viewer={null} isNew name={name} problem={problem} />, 400);
  if (!NAME.test(name)) return refuse("A name has from 2 to 20 letters, digits or underscores.");
  if (password.length < PASSWORD_MIN) return refuse(`A password has at least ${PASSWORD_MIN} characters.`);

  const reply = await httpClient(c).POST("/v1/transactions", {
    body: {
      ops: [
        { op: "obj_add", type: "user", fields: { name, digest: await digestOf(password) } },
        { op: "obj_add", type: "session", near: "$0", fields: { user: "$0", until: sessionEnd() } },
      ],
    },
  });
  if (reply.error?.code === "not_unique") return refuse("That name is taken.");
  const results = dataOf(reply);
  await rememberSession(c, createdBy(1, results), createdBy(0, results));
  return c.redirect("/", 303);
});

accounts.get("/signin", async (c) => c.html(<CredentialsPage viewer={await readViewer(c)} isNew={false} />));

accounts.post("/signin", async (c) => {
  const name = (await formField(c, "name")).trim();
  const { user } = await graphqlClient(c).request(SignInQuery, { name });
  if (!user || !(await matches(await formField(c, "password"), user.digest))) {
    return c.html(<CredentialsPage viewer={null} isNew={false} name={name} problem="Wrong name or password." />, 400);
  }
  const body = { near: user.id, fields: { user: user.id, until: sessionEnd() } };
  const session = dataOf(await httpClient(c).POST("/v1/objects/session", { body }));
  await rememberSession(c, session.id, user.id);
  return c.redirect("/", 303);
});

accounts.post("/signout", async (c) => {
  const { session } = await sessionOf(c);
  await forgetSession(c);
  if (session !== NOBODY) {
    dataOf(await httpClient(c).DELETE("/v1/objects/session/{id}", { params: { path: { id: session } } }));
  }
  return c.redirect("/", 303);
});

accounts.get("/account", async (c) => {
  const cursors = { mutesAfter: c.req.query("mutes"), hidAfter: c.req.query("hid") };
  const { viewer, mutes, hid } = await readPage(c, AccountQuery, cursors);
  if (!viewer) return c.redirect("/signin");
  return c.html(
    <Page title="Your account" viewer={viewer}>
      <h1>Your account</h1>
      <p>Your public page is <UserLink user={viewer} />.</p>
      <h3>Muted people</h3>
      {mutes.nodes.length === 0 && <p class="note">Nobody. You can mute people on their pages.</p>}
      {mutes.nodes.map((user) => user && (
        <div class="details"><UserLink user={user} /><Action to={`/users/${user.id}/unmute`}>Unmute</Action></div>
      ))}
      <More pageInfo={mutes.pageInfo} parameter="mutes" />
      <h3>Hidden links</h3>
      {hid.nodes.length === 0 && <p class="note">None.</p>}
      <StoryList stories={hid.nodes} viewer={viewer} />
      <More pageInfo={hid.pageInfo} parameter="hid" />
      <h3>Delete your account</h3>
      <p class="note">Your comments, votes and links go with it, and so do all comments on your links. It cannot be undone.</p>
      <form class="fields" method="post" action="/account/delete">
        <label>Password <input name="password" type="password" required autocomplete="current-password" /></label>
        <button class="danger">Delete my account</button>
      </form>
    </Page>,
  );
});

accounts.post("/account/delete", async (c) => {
  const { session } = await graphqlClient(c).request(DeletionQuery, { session: (await sessionOf(c)).session });
  if (!session?.user) return c.redirect("/signin", 303);
  if (!(await matches(await formField(c, "password"), session.user.digest))) {
    throw new HTTPException(400, { message: "Wrong password. Nothing was deleted." });
  }
  // on_erase in schema.yaml takes all that belongs to the user.
  dataOf(await httpClient(c).POST("/v1/objects/user/{id}/erase", { params: { path: { id: session.user.id } } }));
  await forgetSession(c);
  return c.redirect("/", 303);
});
