import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";

export interface Settings {
  taoUrl: string;
  /** Signs the cookies. Whoever knows it can act as any signed-in user. */
  cookieSecret: string;
}

export interface Env {
  Bindings: HttpBindings;
  Variables: Settings;
}

export type AppContext = Context<Env>;
