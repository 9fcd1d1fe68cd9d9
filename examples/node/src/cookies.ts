import { generateSignedCookie, getSignedCookie } from "hono/cookie";
import type { AppContext } from "./context.js";

/** Returns nothing for a cookie that we did not sign. */
export async function readCookie(c: AppContext, name: string) {
  return (await getSignedCookie(c, c.var.cookieSecret, name)) || undefined;
}

export async function writeCookie(c: AppContext, name: string, value: string, seconds: number) {
  const options = { httpOnly: true, sameSite: "Lax", maxAge: seconds } as const;
  // Not through Hono's response, since the Headers of Debian 12's Node would join two cookies into one.
  c.env.outgoing.appendHeader("Set-Cookie", await generateSignedCookie(name, value, c.var.cookieSecret, options));
}
