// The takes: to hear, to see as a report, to download and to delete.

import { $, $$, ask, element, engraved, icon, iconButton, setText, signed, toast } from "./dom.js";
import { actAloud, call, now, on } from "./link.js";
import { drawPitch } from "./pitch_chart.js";
import { closeness } from "./practise.js";

const PAGE = 20;
const WINDOW_S = 10; // of a report, which follows the player through the take
const FINISH_MS = 1000; // for a take that was stopped to reach its full length
const cards = new Map(); // by the name of their take
let older = [];
let recording = false;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const cells = (tag, ...texts) => texts.map((text) => element(tag, {}, text));

function noteRow({ start_s, note, error_cents, wander_cents, vibrato_hz, vibrato_cents }) {
  const vibrato = vibrato_hz ? `${vibrato_hz.toFixed(1)} Hz ±${Math.round(vibrato_cents)}` : "none";
  const row = cells("td", clock(start_s), engraved(note), `${signed(Math.round(error_cents))}¢`, `${Math.round(wander_cents)}¢`, vibrato);
  row[2].className = closeness(error_cents);
  return element("tr", {}, ...row);
}

function showReport(card, audio, { notes, semitones, step_s, mean_error_cents }) {
  if (!notes.length) return toast("It holds no steady note. Record without a drone, a loop or a backing track.", true);
  const length_s = semitones.length * step_s;
  const pages = Math.ceil(length_s / WINDOW_S);
  const canvas = element("canvas", { role: "img", ariaLabel: "Pitch against time, for the notes in the table" });
  const rows = element("tbody");
  const place = element("span", { className: "soft" });
  let page = 0;

  function turnTo(wanted) {
    if (wanted === page || !(wanted >= 0 && wanted < pages)) return;
    page = wanted;
    draw();
  }

  function draw() {
    const [from, to] = [page * WINDOW_S, Math.min((page + 1) * WINDOW_S, length_s)];
    const points = semitones.slice(from / step_s, to / step_s).map((pitch, index) => [from + index * step_s, pitch]);
    const pitches = points.map(([, pitch]) => pitch).filter(Boolean);
    const span = pitches.length ? [Math.min(...pitches) - 2, Math.max(...pitches) + 2] : [60, 72];
    drawPitch(canvas, points, [from, to], span);
    rows.replaceChildren(...notes.filter((note) => note.start_s < to && note.start_s + note.length_s > from).map(noteRow));
    setText(place, `${clock(from)} to ${clock(to)}`);
  }

  const count = `${notes.length} note${notes.length === 1 ? "" : "s"}`;
  const step = (name, label, by) => Object.assign(iconButton(name, label, () => turnTo(page + by)), { hidden: pages === 1 });
  const summary = element("p", {}, element("strong", {}, `${count}, ${mean_error_cents.toFixed(1)}¢ off on average`), place);
  const head = element("thead", {}, element("tr", {}, ...cells("th", "Time", "Note", "Error", "Wander", "Vibrato")));
  card.append(element("div", { className: "title" }, summary, step("left", "Earlier", -1), step("right", "Later", 1)), canvas, element("table", {}, head, rows));
  audio.ontimeupdate = () => turnTo(Math.floor(audio.currentTime / WINDOW_S));
  new ResizeObserver(draw).observe(canvas); // which also draws it first
  return true;
}

function takeCard({ name, length_s, size_bytes, video }) {
  const path = `takes/${encodeURIComponent(name)}`;
  const audio = element("audio", { controls: true, preload: "none", src: `/api/${path}/sound`, ariaLabel: `Hear ${name}` });
  audio.onplay = () => $$("audio").forEach((other) => other === audio || other.pause());
  const download = (kind, label) =>
    element("a", { className: "button", href: `/api/${path}/${kind}`, download: "", ariaLabel: `Download the ${label} of ${name}` }, icon("download"), label);
  const report = element("button", { ariaLabel: `Report on ${name}` }, "Report");
  const bin = iconButton("bin", `Delete ${name}`, async () => {
    if ((await ask(`Delete ${name} for good?`, "Delete")) && (await actAloud("DeleteTake", { name }))) card.remove();
  });
  const facts = element("span", { className: "soft" }, `${clock(length_s)} · ${(size_bytes / 1e6).toFixed(1)} MB`);
  const card = element(
    "li",
    { className: "card take" },
    element("div", { className: "title" }, element("p", {}, element("strong", {}, name), facts), bin),
    audio,
    element("div", { className: "row" }, report, download("sound", "WAV"), video && download("video", "Video")),
  );
  report.onclick = async () => {
    if (report.ariaDisabled) return;
    Object.assign(report, { ariaDisabled: "true", textContent: "Listening…" });
    const found = await call(`${path}/report`);
    Object.assign(report, { ariaDisabled: null, textContent: "Report" });
    if (found && showReport(card, audio, found)) report.remove();
  };
  return card;
}

// A new list must not stop the take that is playing, or close the report of one that has not changed.
function cardOf(take) {
  const [card, shown] = cards.get(take.name) ?? [];
  if (card && (shown === JSON.stringify(take) || !card.querySelector("audio").paused)) return card;
  cards.set(take.name, [takeCard(take), JSON.stringify(take)]);
  return cardOf(take);
}

function showOlder() {
  $("#takes").append(...older.splice(0, PAGE).map(cardOf));
  $("#older-takes").hidden = !older.length;
}

async function list() {
  if (now.screen !== "practise/takes") return;
  const takes = await call("takes");
  if (!takes) return;
  older = takes;
  $("#no-takes").hidden = takes.length > 0;
  $("#takes").replaceChildren();
  showOlder();
}

on("screen", list);
on("status", (status) => {
  if (recording && !status.recording) setTimeout(list, FINISH_MS);
  recording = status.recording;
});
$("#older-takes").onclick = showOlder;
