// The signed cookie names a session and its user. tao checks the session in the same request that reads or writes.
import type { ResultOf, TadaDocumentNode } from "gql.tada";
import { HTTPException } from "hono/http-exception";
import type { AppContext } from "./context.js";
import { readCookie, writeCookie } from "./cookies.js";
import { graphql, graphqlClient, httpClient, type Schemas } from "./tao.js";

const SESSION_SECONDS = 30 * 24 * 3600;
/** tao never allocates this id, so a visitor's page runs the same query and finds no votes or mutes. */
export const NOBODY = "0";

export const ViewerFields = graphql(`
  fragment Viewer on Query {
    session(id: $session) { user { id name } }
  }
`);

const ViewerQuery = graphql(`query Viewer($session: ID!) { ...Viewer }`, [ViewerFields]);

type WithViewer = ResultOf<typeof ViewerFields>;
export type Viewer = NonNullable<WithViewer["session"]>["user"];

export const sessionEnd = () => Date.now() + SESSION_SECONDS * 1000;

export const rememberSession = (c: AppContext, session: string, user: string) =>
  writeCookie(c, "session", `${session}-${user}`, SESSION_SECONDS);

export const forgetSession = (c: AppContext) => writeCookie(c, "session", "", 0);

export async function sessionOf(c: AppContext) {
  const [session = NOBODY, me = NOBODY] = (await readCookie(c, "session"))?.split("-") ?? [];
  return { session, me };
}

/** Runs a page's one query, which spreads `Viewer`. It is given `$session`, and the viewer's id as `$me`. */
export async function readPage<Data extends WithViewer, Variables>(
  c: AppContext,
  query: TadaDocumentNode<Data, Variables>,
  variables: Omit<Variables, "session" | "me">,
) {
  const { session, me } = await sessionOf(c);
  const data = await graphqlClient(c).request<Data>(query, { ...variables, session, me });
  const viewer: Viewer = data.session?.user ?? null;
  if ((viewer?.id ?? NOBODY) !== me) {
    // The session has ended, so what was read for its user must not be shown.
    await forgetSession(c);
    throw redirection(c, c.req.method === "GET" ? c.req.url : "/signin");
  }
  return { ...data, viewer };
}

export const readViewer = async (c: AppContext) => (await readPage(c, ViewerQuery, {})).viewer;

/** Runs steps as the signed-in user, in one transaction. Two checks follow them, so a step's number stays as written. */
export async function writeAsUser(c: AppContext, steps: (me: string) => Schemas["Step"][]) {
  const { session, me } = await sessionOf(c);
  if (me === NOBODY) throw redirection(c, "/signin");
  const own = steps(me);
  const reply = await httpClient(c).POST("/v1/transactions", {
    body: {
      ops: [
        ...own,
        { op: "require_object", type: "session", id: session },
        // An erasure takes the user at once, and the sessions a little later.
        { op: "require_object", type: "user", id: me },
      ],
    },
  });
  if (reply.error?.code === "condition_failed" && (reply.error.step ?? 0) >= own.length) {
    await forgetSession(c);
    throw redirection(c, "/signin");
  }
  return reply;
}

const redirection = (c: AppContext, to: string) => new HTTPException(303, { res: c.redirect(to, 303) });
