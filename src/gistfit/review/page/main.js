// The review page. The address's fragment, which no server sees, says which review and row it shows.

import { KeyError, PassingError, call, useKey } from "../page/api.js";
import { byId, drawDestination, sentence } from "../page/results.js";
import { send } from "./dropping.js";
import { readChoices, readReading, showSetup } from "./setup.js";
import { drawRecent, drawStatus, isRunning, rememberReview } from "./status.js";
import { Work } from "./work.js";

const POLL = 1000; // Milliseconds between questions, while rows are read or the server is away.
const FIRST_POLL = 100; // The same, while there is no row to show yet.
const AFTER_EDIT = 250;

const place = new URLSearchParams(location.hash.slice(1));
const id = encodeURIComponent(place.get("id") ?? "");
const ask = (route, ...rest) => call(`reviews/${id}/${route}`, ...rest);
const work = new Work(id, { ask, attempt, onEdit: () => later(AFTER_EDIT), onMove: (row) => note({ row }) });
let status, offered, timer;
let isAway = false;
let judged = null; // How many rows had been read when the order was last fetched.

const column = (name = work.name) => status.reviewed.find(({ choices }) => choices.into === name);
const tell = (message) => (byId("error").textContent = message && sentence(message));

async function attempt(task, signal) {
  try {
    return await task();
  } catch (error) {
    if (signal?.aborted || error.name === "AbortError") return;
    if (error instanceof KeyError) {
      byId("sign-in").hidden = false;
      byId("key-error").textContent = error.message;
      return byId("key").focus();
    }
    if (!(error instanceof PassingError)) return void tell(error.message);
    isAway = true;
    tell(error.message + (work.outbox.size ? " Your edits wait in this browser." : ""));
    later(POLL);
  }
}

function later(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => attempt(status ? refresh : start), delay);
}

function note(values) {
  for (const [key, value] of Object.entries(values)) value ? place.set(key, value) : place.delete(key);
  history.replaceState(null, "", `#${place}`);
}

function show(view) {
  for (const each of ["start", "setup", "work"]) byId(each).hidden = each !== view;
}

async function fetchStatus() {
  status = await call(`reviews/${id}`);
  drawStatus(status, work.name, (name) => attempt(() => openColumn(name)));
  byId("nothing").textContent = column() && isRunning(column()) ? "Reading the rows…" : "No rows to show.";
  if (status.error) tell(status.error);
  else if (status.reviewed.some(isRunning)) later(judged === 0 ? FIRST_POLL : POLL);
}

async function refresh() {
  await work.outbox.flush();
  await fetchStatus();
  const wasAway = isAway;
  if (isAway && !status.error) tell("");
  isAway = false;
  if (byId("work").hidden) return;
  if (status.version !== work.version || !column()) return openColumn(work.name);
  if (judged === column().counts.judged && !wasAway) return;
  judged = column().counts.judged;
  if (!isRunning(column())) work.list.forget(); // Repeats are marked with the last row.
  await work.reorder(isRunning(column()));
}

/** Show this column's rows, or else the first column's, or else the form. */
async function openColumn(wanted, row) {
  const shown = column(wanted) ?? status.reviewed[0];
  if (!shown) return openSetup();
  const { into, destination } = shown.choices;
  judged = shown.counts.judged;
  note({ column: into, row });
  drawDestination(offered.destinations.find(({ name }) => name === destination));
  show("work");
  byId("rows").focus({ preventScroll: true });
  await Promise.all([work.open(into, status.version, row), fetchStatus()]);
}

function openSetup(choices) {
  showSetup(status, choices, offered);
  show("setup");
}

async function start() {
  if (!id) return show("start"), drawRecent();
  const [destinations, engines] = await Promise.all(["destinations", "engines"].map((each) => call(each)));
  offered = { destinations, engines };
  tell("");
  await work.outbox.flush();
  await fetchStatus().catch((error) => {
    if (!(error instanceof PassingError)) show("start"), drawRecent();
    throw error;
  });
  rememberReview(id, status.name);
  await openColumn(place.get("column"), Number(place.get("row")));
  if (!status.columns.length) await ask("read", status.reading); // Its error names the cause.
}

async function download() {
  const file = await ask("download", {}, undefined, (response) => response.blob());
  const link = { href: URL.createObjectURL(file), download: status.output ?? status.name };
  Object.assign(document.createElement("a"), link).click();
  addEventListener("pagehide", () => URL.revokeObjectURL(link.href));
  await fetchStatus();
}

async function save() {
  if (!status.output) return download();
  await ask("save", {}).finally(fetchStatus);
  byId("unsaved").textContent = "Saved";
}

async function reread(reading) {
  status = await ask("read", reading);
  await fetchStatus();
  await openColumn(work.name);
}

/** Run a control's task once every edit has been stored, and never twice at once. */
function on(control, type, task) {
  const target = byId(control);
  target.addEventListener(type, async (event) => {
    event.preventDefault();
    if (target.ariaBusy === "true") return;
    target.ariaBusy = "true";
    tell("");
    await attempt(async () => {
      await work.outbox.flush();
      if (!status?.reviewed.some(isRunning)) clearTimeout(timer);
      await task();
    });
    target.ariaBusy = "false";
  });
}

on("save", "click", save);
on("download", "click", download);
on("reread", "click", () => reread(status.reading));
on("reading", "submit", () => reread(readReading()));
on("settings", "click", () => openSetup(column().choices));
on("add", "click", () => openSetup());
on("cancel", "click", () => openColumn(work.name, work.list.current));
on("choices", "submit", async () => {
  const { name } = await ask("choose", readChoices());
  await fetchStatus();
  await openColumn(name);
});
on("drop", "click", async () => {
  if (!confirm("Take this column out of the review? The next save gives it its first values.")) return;
  await ask("drop", { name: work.name });
  await fetchStatus();
  await openColumn();
});
on("discard", "click", async () => {
  if (!confirm("Discard this review, with every edit that has not been saved?")) return;
  await ask("discard", {});
  rememberReview(id);
  location.assign("review");
});
byId("browse").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await send(target.files[0]);
  target.value = "";
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
  byId("sign-in").hidden = true;
  later(0);
});
addEventListener("keydown", (event) => {
  if (!((event.ctrlKey || event.metaKey) && event.key === "s") || byId("saving").hidden) return;
  event.preventDefault();
  byId("save").click();
});
addEventListener("focus", () => status && later(0)); // The table may have changed meanwhile.
addEventListener("hashchange", () => location.reload());
attempt(start);
