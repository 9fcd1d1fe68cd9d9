import { serveStatic } from "@hono/node-server/serve-static";
import { ClientError } from "graphql-request";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { accounts } from "./accounts.js";
import type { Env, Settings } from "./context.js";
import { ErrorPage } from "./layout.js";
import { stories } from "./stories.js";
import { users } from "./users.js";

const FORM_BYTES = 64 * 1024;
const POLICY = { defaultSrc: ["'none'"], styleSrc: ["'self'"], imgSrc: ["data:"], formAction: ["'self'"] };

export function createApp(settings: Settings) {
  return new Hono<Env>()
    .use(secureHeaders({ contentSecurityPolicy: POLICY, referrerPolicy: "same-origin" }))
    .use(csrf())
    .use(bodyLimit({ maxSize: FORM_BYTES }))
    .get("/style.css", serveStatic({ root: "public" }))
    .use((c, next) => {
      c.set("taoUrl", settings.taoUrl);
      c.set("cookieSecret", settings.cookieSecret);
      c.header("Cache-Control", "no-store");
      return next();
    })
    .route("/", stories)
    .route("/", users)
    .route("/", accounts)
    .notFound((c) => c.html(<ErrorPage message="There is no such page." />, 404))
    .onError((error, c) => {
      if (error instanceof HTTPException) {
        return error.res ?? c.html(<ErrorPage message={error.message} />, error.status);
      }
      if (error instanceof ClientError) {
        // A page with a failed read is not shown in part: its nulls would look like things that do not exist.
        const first = error.response.errors?.[0];
        const message = `tao could not read this page: ${first?.message ?? `it answered ${error.response.status}`}`;
        return c.html(<ErrorPage message={message} />, first?.extensions?.code === "invalid_request" ? 400 : 502);
      }
      console.error(error);
      return c.html(<ErrorPage message="Something went wrong. The server's log has the details." />, 500);
    });
}
