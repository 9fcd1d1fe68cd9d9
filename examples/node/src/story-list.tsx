import type { ResultOf } from "gql.tada";
import { webLink } from "./forms.js";
import { Action, ago, counted, UserLink } from "./layout.js";
import type { Viewer } from "./sessions.js";
import { graphql } from "./tao.js";

export const StoryFields = graphql(`
  fragment Story on story {
    id title url created
    author { id name muted_by { has(id: $me) } }
    voted_by { count has(id: $me) }
    hidden_by { has(id: $me) }
    comments { count }
  }
`);

export type Story = ResultOf<typeof StoryFields>;

/** A story is null for the moment between its erasure and that of its entry in the list. */
export const StoryList = ({ stories, viewer }: { stories: (Story | null)[]; viewer: Viewer }) => (
  <div>{stories.map((story) => story && <StoryRow story={story} viewer={viewer} />)}</div>
);

export function StoryRow({ story, viewer }: { story: Story; viewer: Viewer }) {
  const path = `/stories/${story.id}`;
  const link = webLink(story.url ?? "");
  const voted = story.voted_by.has;
  const hidden = story.hidden_by.has;
  return (
    <article class="story">
      <form method="post" action={`${path}/${voted ? "unvote" : "vote"}`}>
        <button class="vote" aria-label="Vote" aria-pressed={voted} disabled={!!viewer && viewer.id === story.author?.id}>
          ▲
        </button>
      </form>
      <div>
        <h2><a href={link} rel="nofollow ugc">{story.title}</a></h2> <small>{link && new URL(link).hostname}</small>
        <div class="details">
          <span>{counted(story.voted_by.count, "point")}</span>
          <span>by <UserLink user={story.author} /> {ago(story.created)}</span>
          <a href={path}>{counted(story.comments.count, "comment")}</a>
          {viewer && <Action to={`${path}/${hidden ? "unhide" : "hide"}`}>{hidden ? "Unhide" : "Hide"}</Action>}
        </div>
      </div>
    </article>
  );
}
