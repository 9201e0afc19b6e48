// Calls to the server. A failure throws an Error whose message can be shown as it is.

// The server cannot measure a string with half a surrogate pair in it. Mending one keeps its length.
const wellFormed = (key, value) => (typeof value === "string" ? value.toWellFormed() : value);

async function call(route, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body, wellFormed),
  };
  const response = await fetch(`playground/${route}`, options).catch(() => {
    throw new Error("The server does not answer. Is ucwm serve still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered with status ${response.status}.`);
}

export const ask = async (route, body) => (await call(route, body)).json();

export async function download(draft) {
  const href = URL.createObjectURL(await (await call("download", draft)).blob());
  Object.assign(document.createElement("a"), { href, download: `${draft.name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
