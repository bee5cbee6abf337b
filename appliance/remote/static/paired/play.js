// The Play screen: the tuner, the pitch line, the volume and the large buttons.

import { $, engraved, setText, signed } from "./dom.js";
import { act, now, on } from "./link.js";
import { drawPitch } from "./pitch_chart.js";

const IN_TUNE_CENTS = 8;
const LINE_S = 6;
const LEAST_SEMITONES = 6;
const SPOKEN_AFTER_MS = 700; // a screen reader hears only what has lasted
const REST_MS = 600; // a shorter silence between notes needs no explaining
const heard = [];
let span = [64, 74]; // of the pitch line, in semitones
let soundedMs = -Infinity;
let spoken = { text: "", timer: 0 };

function showTuner(reading) {
  const { note, cents, hz, volume = 0, own_cents } = reading;
  if (note && !reading.silence) soundedMs = performance.now();
  const resting = note && performance.now() - soundedMs < REST_MS;
  const silence = now.status?.silence ?? (resting ? "" : (reading.silence ?? ""));
  const [, letter, sign, octave] = engraved(note ?? "").match(/(.?)([♯♭]?)(.*)/);
  $("#tuner").dataset.look = !note ? "empty" : Math.abs(cents) <= IN_TUNE_CENTS ? "true" : "off";
  $("#tuner").classList.toggle("silent", Boolean(silence));
  setText($("#letter"), letter);
  setText($("#sign"), sign);
  setText($("#octave"), octave);
  setText($("#cents"), note ? `${signed(Math.round(cents))}¢` : "");
  setText($("#hertz"), note ? `${hz.toFixed(1)} Hz` : "");
  setText($("#silence"), silence);
  $("#needle").style.left = `${50 + (cents ?? 0)}%`;
  $("#own-needle").hidden = own_cents == null;
  $("#own-needle").style.left = `${50 + Math.max(-50, Math.min(50, own_cents))}%`;
  const percent = now.status?.muted ? 0 : Math.round(100 * volume);
  $("#volume").ariaValueNow = percent;
  $("#volume i").style.clipPath = `inset(${100 - percent}% 0 0)`;
  speak(silence || (note ?? ""));
}

function speak(text) {
  if (text === spoken.text) return;
  clearTimeout(spoken.timer);
  spoken = { text, timer: setTimeout(() => setText($("#spoken"), text), SPOKEN_AFTER_MS) };
}

function extendLine({ semitones, volume, time_s: time }) {
  if (heard.at(-1)?.[0] > time) heard.length = 0; // the box has been restarted
  heard.push([time, volume > 0 ? semitones : null]);
  while (heard[0][0] < time - LINE_S) heard.shift();
  if (!$("#pitch-line").offsetParent) return;
  const pitches = heard.map(([, pitch]) => pitch).filter(Boolean);
  if (pitches.length) {
    const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
    const half = Math.max((high - low) / 2 + 1, LEAST_SEMITONES / 2);
    // It eases toward a span that holds the whole line.
    span = [-half, half].map((side, end) => span[end] + 0.2 * ((low + high) / 2 + side - span[end]));
  }
  drawPitch($("#pitch-line"), heard, [time - LINE_S, time], span);
}

on("reading", (reading) => {
  showTuner(reading);
  extendLine(reading);
});

on("status", (status) => {
  showTuner(status.camera ? (now.reading ?? {}) : {});
  $("#mute").ariaPressed = Boolean(status.muted);
  $("#record").ariaPressed = Boolean(status.recording);
  setText($("#record span"), { starting: "Starting…", running: "Recording" }[status.recording] ?? "Record");
  if (!status.preset) return;
  const { set_list: songs, song, octave_shift: shift } = status;
  const place = song ? `${song} of ${songs.length} · next: ${songs[song % songs.length]}` : songs.length ? "Not in the set list" : "Preset";
  setText($("#song-name"), status.preset);
  setText($("#song-place"), place + (shift ? ` · octave ${signed(shift)}` : ""));
});

$("#mute").onclick = () => act("Mute", { on: !now.status?.muted });
$("#record").onclick = () => act("Record", { on: !now.status?.recording });
$("#previous").onclick = () => act("PreviousPreset");
$("#next").onclick = () => act("ChoosePreset");
