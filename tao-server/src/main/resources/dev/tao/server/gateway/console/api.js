// The console only ever sends GET.

/** The reply's JSON, or null for not_found. Any other problem is thrown with its detail. */
export async function get(parts, query = {}) {
  const url = new URL("v1/" + parts.map(encodeURIComponent).join("/"), location.origin + location.pathname);
  url.search = new URLSearchParams(query);
  const response = await fetch(url);
  const body = JSON.parse(await response.text(), keepDigits);
  if (response.ok) return body;
  if (body.code === "not_found") return null;
  throw new Error(body.detail);
}

// An int field has 64 bits, and a JavaScript number would round it.
function keepDigits(key, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && context ? context.source : value;
}
