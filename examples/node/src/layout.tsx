// What the pages share. JSX escapes every value, so users' text stays text.
import { raw } from "hono/html";
import type { Child, PropsWithChildren } from "hono/jsx";
import type { Viewer } from "./sessions.js";

const Frame = (props: PropsWithChildren<{ title: string; nav?: Child }>) => (
  <>
    {raw("<!doctype html>")}
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{props.title} · Links</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
      </head>
      <body>
        <header>
          <a class="brand" href="/">Links</a>
          <nav>{props.nav}</nav>
        </header>
        <main>{props.children}</main>
      </body>
    </html>
  </>
);

export const Page = ({ title, viewer, children }: PropsWithChildren<{ title: string; viewer: Viewer }>) => (
  <Frame
    title={title}
    nav={
      viewer ? (
        <>
          <a href="/submit">Submit</a>
          <a href="/account">{viewer.name}</a>
          <Action to="/signout">Sign out</Action>
        </>
      ) : (
        <>
          <a href="/signin">Sign in</a>
          <a href="/signup">Sign up</a>
        </>
      )
    }
  >
    {children}
  </Frame>
);

export const ErrorPage = ({ message }: { message: string }) => (
  <Frame title="Sorry">
    <h1>Sorry</h1>
    <Alert message={message} />
  </Frame>
);

export const Alert = ({ message }: { message?: string }) => (message ? <p role="alert">{message}</p> : null);

/** A button that looks like a link. What writes is always a POST, which `csrf` guards. */
export const Action = ({ to, children }: PropsWithChildren<{ to: string }>) => (
  <form class="action" method="post" action={to}>
    <button>{children}</button>
  </form>
);

interface PageInfo {
  hasNextPage: boolean;
  endCursor: string | null;
}

export const More = ({ pageInfo, parameter = "after" }: { pageInfo: PageInfo; parameter?: string }) =>
  pageInfo.hasNextPage && pageInfo.endCursor ? (
    <a class="more" href={`?${parameter}=${encodeURIComponent(pageInfo.endCursor)}`}>More</a>
  ) : null;

export const UserLink = ({ user }: { user: { name: string | null } | null }) =>
  user?.name ? <a href={`/users/${encodeURIComponent(user.name)}`}>{user.name}</a> : <span>a deleted account</span>;

const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000]] as const;

export function ago(time: number | null) {
  const elapsed = Date.now() - (time ?? 0);
  const [unit, ms] = UNITS.find(([, length]) => elapsed >= length) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(-Math.floor(elapsed / ms), unit) : "just now";
}

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
