// The link to the box: requests, the stream of events, and the newest event of each kind.

import { toast } from "./dom.js";

export const QUIET_MS = 4000; // the box sends something every second
const ACTION_MS = 20000; // or one lost request would hold up every later turn of a knob
const RETRY_MS = 1000;
const SEND_EVERY_MS = 25;
const SETTLE_MS = 400;
const UNREACHABLE = "The box does not answer. Check that the phone is on its Wi-Fi.";

export const now = {};
const listeners = {};

export function on(kind, listener) {
  (listeners[kind] ??= []).push(listener);
}

export function announce(kind, content) {
  now[kind] = content;
  for (const listener of listeners[kind] ?? []) listener(content);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.status === 401) location.reload(); // to the pairing screen
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ message: response.statusText }));
  throw Object.assign(new Error(refusal.message), { refused: true });
}

// Resolves to the answer. A refusal is shown, and resolves to null.
export async function call(path, body) {
  try {
    const posting = body && { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(ACTION_MS) };
    return await (await request(path, posting)).json();
  } catch (error) {
    toast(error.message, true);
    return null;
  }
}

export const act = (type, fields) => call("do", { type, ...fields });

export async function actAloud(type, fields) {
  const answer = await act(type, fields);
  if (answer) toast(answer.message);
  return answer;
}

// For a knob: one request is under way at a time, so the newest value always arrives last.
// It is `busy` until the box's reports have caught up, and then calls `settled`.
export function sender(deliver, settled) {
  let unsent = {};
  let timer;
  const self = {
    busy: false,
    sending: null,
    send(fields) {
      Object.assign(unsent, fields);
      clearTimeout(timer);
      self.busy = true;
      self.sending ??= drain();
    },
  };
  async function drain() {
    while (Object.keys(unsent).length) {
      const fields = unsent;
      unsent = {};
      await Promise.all([deliver(fields), pause(SEND_EVERY_MS)]);
    }
    self.sending = null;
    timer = setTimeout(() => {
      self.busy = false;
      settled();
    }, SETTLE_MS);
  }
  return self;
}

// Runs a task again and again, but not while the page is out of sight: the box then rests.
export async function whileVisible(task) {
  for (;;) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    } else {
      await task();
    }
  }
}

async function follow() {
  const control = new AbortController();
  let watchdog = setTimeout(() => control.abort(), QUIET_MS);
  let silence = UNREACHABLE;
  try {
    const response = await request("events", { signal: control.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      if (document.hidden) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(() => control.abort(), QUIET_MS);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) for (const event of Object.entries(JSON.parse(line))) announce(...event);
    }
  } catch (error) {
    if (error.refused) silence = error.message;
    else if (!control.signal.aborted) console.warn(error);
  } finally {
    clearTimeout(watchdog);
    control.abort();
  }
  announce("status", { state: "offline", silence });
  await pause(RETRY_MS);
}

export const connect = () => whileVisible(follow);
