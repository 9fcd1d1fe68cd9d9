import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

/** One of OWASP's settings for scrypt. */
const COST = { N: 2 ** 14, r: 8, p: 5 };
const KEY_BYTES = 32;

export async function digestOf(password: string) {
  const salt = randomBytes(16).toString("hex");
  return `${salt}:${(await derive(password, salt)).toString("hex")}`;
}

export async function matches(password: string, digest: string | null | undefined) {
  const [salt, key] = digest?.split(":") ?? [];
  return !!salt && !!key && timingSafeEqual(await derive(password, salt), Buffer.from(key, "hex"));
}

const derive = (password: string, salt: string) =>
  new Promise<Buffer>((resolve, reject) => {
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, COST, (error, key) => (error ? reject(error) : resolve(key)));
  });
