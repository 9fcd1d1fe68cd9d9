import type { AppContext } from "./context.js";

/** In a route, an id that fits tao's 63 bits. */
export const ID = ":id{[0-9]{1,18}}";

export async function formField(c: AppContext, name: string) {
  const value = (await c.req.parseBody())[name];
  return typeof value === "string" ? value : "";
}

/** Returns the link in its normal form, or nothing unless it is http or https: a `javascript:` link would run when clicked. */
export function webLink(text: string) {
  const url = parseUrl(text);
  return url && ["http:", "https:"].includes(url.protocol) ? url.href : undefined;
}

/** Goes back to the page of ours that the form was on. */
export function redirectBack(c: AppContext) {
  const from = parseUrl(c.req.header("Referer") ?? "");
  return c.redirect(from?.origin === new URL(c.req.url).origin ? from.href : "/", 303);
}

const parseUrl = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);
