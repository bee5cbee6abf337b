// Pitch against time, on a line for each note. Pitches are MIDI's semitones, with A4 at 69.

import { colour, surface } from "./dom.js";
import { now } from "./link.js";

const GUTTER = 34;
const LONGEST_GAP_S = 0.5;

// `points` are [seconds, semitones], and null semitones are a rest.
export function drawPitch(canvas, points, [from, to], [low, high]) {
  const { pen, width, height } = surface(canvas);
  const x = (time) => GUTTER + ((time - from) / (to - from)) * (width - GUTTER - 10);
  const y = (semitones) => ((high - semitones) / (high - low)) * height;
  let labelled = Infinity;
  for (let note = Math.max(0, Math.ceil(low)); note <= high; note++) {
    const name = now.form.note_names[note % 12];
    if (name.length > 1) continue;
    pen.fillStyle = colour("line");
    pen.fillRect(GUTTER, Math.round(y(note)), width, 1);
    if (labelled - y(note) < 11 || y(note) < 6 || y(note) > height - 6) continue;
    pen.fillStyle = colour("soft");
    pen.fillText(`${name}${Math.floor(note / 12) - 1}`, 9, (labelled = y(note)) + 1);
  }
  let before = null;
  pen.beginPath();
  for (const [time, semitones] of points) {
    if (semitones != null) pen[before !== null && time - before < LONGEST_GAP_S ? "lineTo" : "moveTo"](x(time), y(semitones));
    before = semitones == null ? null : time;
  }
  for (const [lineWidth, globalAlpha] of [[8, 0.14], [2.5, 1]]) {
    Object.assign(pen, { lineWidth, globalAlpha, strokeStyle: colour("blue") }).stroke();
  }
}
