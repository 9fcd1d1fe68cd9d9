import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Relayed {
  line: string;
  body: string;
  sentTicket?: string;
  returnedTicket?: string;
}

/** Stands between the application and tao, and notes every request. */
export async function startRelay(taoUrl: string) {
  const seen: Relayed[] = [];
  const server = createServer((incoming, outgoing) => {
    const { method, url = "", headers } = incoming;
    void buffer(incoming).then((body) => {
      const sentTicket = headers["tao-ticket"]?.toString();
      const noted: Relayed = { line: `${method} ${url.replace(/\?.*/, "")}`, body: body.toString(), sentTicket };
      seen.push(noted);
      request(taoUrl + url, { method, headers }, (reply) => {
        noted.returnedTicket = reply.headers["tao-ticket"]?.toString();
        reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
      }).end(body);
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
