import { randomBytes } from "node:crypto";
import { serve } from "@hono/node-server";
import { createApp } from "./app.js";

const app = createApp({
  taoUrl: process.env.TAO_URL || "http://127.0.0.1:7070",
  cookieSecret: process.env.COOKIE_SECRET || randomBytes(32).toString("hex"),
});

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT || 3000) }, ({ port }) => {
  console.log(`Links is ready: http://127.0.0.1:${port}`);
}).on("error", (error: Error) => {
  console.error(`Links cannot listen: ${error.message}. Set PORT to a free port.`);
  process.exit(1);
});
