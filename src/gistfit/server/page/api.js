// Calls to the server. Paths are relative, so that the page works under a proxy's prefix.

const KEY = "gistfit-api-key";

export class KeyError extends Error {}

export function useKey(key) {
  sessionStorage.setItem(KEY, key);
}

export async function call(route, body, signal) {
  const key = sessionStorage.getItem(KEY);
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
  const response = await fetch(`v1/${route}`, request).catch(() => {
    throw new Error("the server cannot be reached; is it running?");
  });
  if (response.status === 401) throw new KeyError(key ? "That key is wrong." : "");
  const answer = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? `the server answered ${response.status}`);
}
