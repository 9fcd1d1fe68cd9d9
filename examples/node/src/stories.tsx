// The front page, submitting, votes and comments.
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Env } from "./context.js";
import { formField, ID, redirectBack, webLink } from "./forms.js";
import { ago, Alert, counted, More, Page, UserLink } from "./layout.js";
import { readPage, readViewer, ViewerFields, writeAsUser, type Viewer } from "./sessions.js";
import { StoryFields, StoryList, StoryRow } from "./story-list.js";
import { createdBy, dataOf, graphql, graphqlClient, httpClient, type Schemas } from "./tao.js";

/**
 * A story ranks by the sum of its votes' weights. The author's vote weighs the time of submission, and each other one
 * this much, so a vote makes a story an hour younger. tao keeps the sum, also when a voter's account is erased.
 */
const VOTE_WEIGHT_MS = 3_600_000;
const TITLE_MAX = 120;
const URL_MAX = 2000;
const COMMENT_MAX = 4000;

const FrontQuery = graphql(
  `query Front($session: ID!, $me: ID!, $after: String) {
    ...Viewer
    hottest(first: 25, after: $after, except: [{id: $me, list: "hid"}]) {
      nodes { ...Story }
      pageInfo { hasNextPage endCursor }
    }
  }`,
  [ViewerFields, StoryFields],
);

const DiscussionQuery = graphql(
  `query Discussion($session: ID!, $me: ID!, $id: ID!, $after: String) {
    ...Viewer
    story(id: $id) {
      ...Story
      discussion: comments(first: 50, after: $after) {
        nodes { text created author { name muted_by { has(id: $me) } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }`,
  [ViewerFields, StoryFields],
);

export const stories = new Hono<Env>();

stories.get("/", async (c) => {
  const { viewer, hottest } = await readPage(c, FrontQuery, { after: c.req.query("after") });
  const shown = hottest.nodes.filter((story) => !story?.author?.muted_by.has);
  const muted = hottest.nodes.length - shown.length;
  return c.html(
    <Page title="Front page" viewer={viewer}>
      {hottest.nodes.length === 0 && <p class="note">Nothing here yet. <a href="/submit">Submit a link.</a></p>}
      <StoryList stories={shown} viewer={viewer} />
      {muted > 0 && <p class="note">Not shown: {counted(muted, "link")} from people you muted.</p>}
      <More pageInfo={hottest.pageInfo} />
    </Page>,
  );
});

stories.get(`/stories/${ID}`, async (c) => {
  const { viewer, story } = await readPage(c, DiscussionQuery, { id: c.req.param("id"), after: c.req.query("after") });
  if (!story) return c.notFound();
  return c.html(
    <Page title={story.title} viewer={viewer}>
      <StoryRow story={story} viewer={viewer} />
      {viewer ? (
        <form class="fields" method="post" action={`/stories/${story.id}/comments`}>
          <label>Comment <textarea name="text" rows={4} required maxlength={COMMENT_MAX} /></label>
          <button>Add comment</button>
        </form>
      ) : (
        <p class="note"><a href="/signin">Sign in</a> to comment.</p>
      )}
      {story.discussion.nodes.map((comment) => comment && (
        <article class="comment">
          <div class="details"><span><UserLink user={comment.author} /> {ago(comment.created)}</span></div>
          {comment.author?.muted_by.has ? <p class="note">Muted</p> : <p>{comment.text}</p>}
        </article>
      ))}
      <More pageInfo={story.discussion.pageInfo} />
    </Page>,
  );
});

const SubmitPage = (props: { viewer: Viewer; title?: string; url?: string; problem?: string }) => (
  <Page title="Submit" viewer={props.viewer}>
    <h1>Submit a link</h1>
    <Alert message={props.problem} />
    <form class="fields" method="post" action="/submit">
      <label>Title <input name="title" value={props.title} required maxlength={TITLE_MAX} /></label>
      <label>Link <input name="url" type="url" value={props.url} required maxlength={URL_MAX} /></label>
      <button>Submit</button>
    </form>
  </Page>
);

stories.get("/submit", async (c) => {
  const viewer = await readViewer(c);
  return viewer ? c.html(<SubmitPage viewer={viewer} />) : c.redirect("/signin");
});

stories.post("/submit", async (c) => {
  const title = (await formField(c, "title")).trim();
  const given = await formField(c, "url");
  const url = webLink(given);
  if (!title || title.length > TITLE_MAX || !url || url.length > URL_MAX) {
    const problem = `Give a title of up to ${TITLE_MAX} characters, and an http or https link of up to ${URL_MAX}.`;
    return c.html(<SubmitPage viewer={await readViewer(c)} title={title} url={given} problem={problem} />, 400);
  }
  const created = Date.now();
  const reply = await writeAsUser(c, (me) => [
    { op: "obj_add", type: "story", fields: { title, url, author: me, created } },
    { op: "assoc_add", id1: "$0", atype: "voted_by", id2: me, fields: { weight: created } },
  ]);
  if (reply.error?.code !== "not_unique") return c.redirect(`/stories/${createdBy(0, dataOf(reply))}`, 303);

  // The link has been submitted before, so go to that discussion.
  const query = { url, consistency: "latest" } as const;
  const earlier = dataOf(await httpClient(c).GET("/v1/objects/story", { params: { query } }));
  return c.redirect("id" in earlier ? `/stories/${earlier.id}` : "/", 303);
});

stories.post(`/stories/${ID}/comments`, async (c) => {
  const story = c.req.param("id");
  // A browser counts a line break as one character, and sends it as two.
  const text = (await formField(c, "text")).replaceAll("\r\n", "\n").trim();
  if (!text || text.length > COMMENT_MAX) {
    throw new HTTPException(400, { message: `A comment has from 1 to ${COMMENT_MAX} characters.` });
  }
  const reply = await writeAsUser(c, (me) => [
    { op: "require_object", type: "story", id: story },
    { op: "obj_add", type: "comment", fields: { text, story, author: me, created: Date.now() } },
  ]);
  if (reply.error?.code === "condition_failed") return c.notFound();
  dataOf(reply);
  return c.redirect(`/stories/${story}`, 303);
});

const AuthorQuery = graphql(`query Author($id: ID!) { story(id: $id) { author_id } }`);

// Both votes name the story's half of the edge, since a condition checks only the half that it names.
const BUTTONS: Record<string, (story: string, me: string) => Schemas["Step"]> = {
  // The condition keeps the weight of the author's vote.
  vote: (id1, id2) => ({ op: "assoc_add", id1, atype: "voted_by", id2, fields: { weight: VOTE_WEIGHT_MS }, if_exists: false }),
  unvote: (id1, id2) => ({ op: "assoc_delete", id1, atype: "voted_by", id2 }),
  hide: (id1, id2) => ({ op: "assoc_add", id1, atype: "hidden_by", id2 }),
  unhide: (id1, id2) => ({ op: "assoc_delete", id1, atype: "hidden_by", id2 }),
};

for (const [name, step] of Object.entries(BUTTONS)) {
  stories.post(`/stories/${ID}/${name}`, async (c) => {
    const id = c.req.param("id");
    // The author's vote holds the time of submission, so it stays.
    const keeper = name === "unvote" ? (await graphqlClient(c).request(AuthorQuery, { id })).story?.author_id : null;
    const reply = await writeAsUser(c, (me) => [
      { op: "require_object", type: "story", id },
      ...(me === keeper ? [] : [step(id, me)]),
    ]);
    // A second vote, or a story that has gone, leaves nothing to do.
    if (reply.error?.code !== "condition_failed") dataOf(reply);
    return redirectBack(c);
  });
}
