// Calls to the server. A failure throws an Error whose message can be shown as it is.

const PATIENCE = 180_000;
export const RETRY_PAUSE = 2000;

/** A failure that is no fault of the request, and so is worth another try. */
export class Outage extends Error {}

// The server cannot measure a string with half a surrogate pair in it. Mending one keeps its length.
const wellFormed = (key, value) => (typeof value === "string" ? value.toWellFormed() : value);

async function call(route, body, format) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body, wellFormed),
  };
  const silence = () => {
    throw new Outage("The server does not answer. Is ucwm serve still running? This page will keep trying.");
  };
  const signal = AbortSignal.timeout(PATIENCE);
  const response = await fetch(`playground/${route}`, { ...options, signal }).catch(silence);
  if (response.ok) return response[format]().catch(silence);
  const { detail } = await response.json().catch(() => ({}));
  const Failure = response.status > 500 || response.status === 429 ? Outage : Error;
  throw new Failure(`The server gave no result: ${detail?.replace(/\.$/, "") ?? `status ${response.status}`}.`);
}

export const ask = (route, body) => call(route, body, "json");

export async function download(body) {
  const href = URL.createObjectURL(await call("download", body, "blob"));
  Object.assign(document.createElement("a"), { href, download: `${body.selected.name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
