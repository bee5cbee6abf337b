// What plays along with the hands, and the exercises.

import { control } from "./controls.js";
import { $, $$, element, engraved, fill, setText, signed } from "./dom.js";
import { act, now, on, sender } from "./link.js";

const NEAR_CENTS = [10, 25];
const LOOP_STEPS = { empty: "Record", recording: "Play", playing: "Overdub", overdubbing: "Play", stopped: "Play" };
const LESSON_STEPS = {
  playing: "Listen",
  listening: "Your turn",
  finished: "Finished",
  stopped: "Stopped",
  unanswered: "No answer came",
};
const shown = {};

const practice = () => now.status?.practice ?? {};
const droning = () => Boolean(practice().drone);
const tempo = sender((fields) => act("Metronome", { on: Boolean(practice().metronome), ...fields }), () => show(now.status));

export const closeness = (cents) => (cents == null ? "problem" : (["ok", "note"][NEAR_CENTS.findIndex((most) => Math.abs(cents) <= most)] ?? "problem"));

on("form", ({ practice_controls: specs, exercises }) => {
  const changes = {
    note: (note) => act("Drone", { on: true, note }),
    fifth: (fifth) => act("Drone", { on: droning(), fifth }),
    bpm: (bpm) => tempo.send({ bpm }),
    beats: (beats) => tempo.send({ beats }),
  };
  for (const spec of [...specs].reverse()) {
    shown[spec.key] = control(spec, changes[spec.key]);
    $(`[data-group="${spec.group}"] h2`).after(shown[spec.key].node);
  }
  shown.note.show("the key");
  $("#exercises").append(
    ...exercises.map(({ name, title, grade }) => {
      const onclick = async () => (await act("Practise", { on: true, exercise: name })) && ($("main").scrollTop = 0);
      const words = element("p", {}, element("strong", {}, title), element("span", { className: "soft" }, `Grade ${grade}`));
      return element("li", {}, words, element("button", { ariaLabel: `Start ${title}`, onclick }, "Start"));
    }),
  );
});

function showLesson(lesson) {
  $("#lesson").hidden = !lesson;
  if (!lesson) return;
  const { title, step, bars, asked, scores, points } = lesson;
  const running = asked.length > 0;
  $("#lesson").dataset.step = step;
  setText($("#lesson h2"), title);
  setText($("#lesson-step"), LESSON_STEPS[step] + (running ? ` · bar ${scores.length + 1} of ${bars}` : ""));
  setText($("#asked"), running ? asked.map(engraved).join(" ") : points === null ? "" : `${points} of 100`);
  Object.assign($("#lesson progress"), { max: bars, value: scores.length });
  setText($("#lesson-switch"), running ? "Stop" : "Again");
  $("#lesson-switch").onclick = () => act("Practise", { on: !running });
  fill($("#scores"), scores, ({ points: earned, notes }, index) => {
    const marks = notes.map(({ note, error_cents: cents }) =>
      element("span", { className: `pill ${closeness(cents)}` }, `${engraved(note)} ${cents === null ? "missing" : signed(Math.round(cents))}`),
    );
    return element("li", {}, element("span", { className: "soft" }, `Bar ${index + 1}`), element("div", { className: "chips" }, ...marks), element("strong", {}, `${earned}`));
  });
}

function show({ practice: along }) {
  if (!along) return;
  $("#drone").ariaPressed = Boolean(along.drone);
  $("#metronome").ariaPressed = along.metronome;
  if (along.drone) shown.note.show(along.drone);
  shown.fifth.show(along.fifth);
  if (!tempo.busy) for (const key of ["bpm", "beats"]) shown[key].show(along[key]);
  setText($("#loop-state"), along.loop === "empty" ? "There is no loop yet." : `The loop is ${along.loop}.`);
  setText($("[data-move=next]"), LOOP_STEPS[along.loop]);
  for (const button of $$(".row [data-move]")) button.disabled = along.loop === "empty";
  $("#backing").hidden = along.backing === "none";
  $("#backing").ariaPressed = along.backing === "playing";
  showLesson(along.lesson);
}

on("status", show);
$("#drone").onclick = () => act("Drone", { on: !droning() });
$("#metronome").onclick = () => act("Metronome", { on: !practice().metronome });
$("#backing").onclick = () => act("SwitchBacking", { on: practice().backing !== "playing" });
// A tap counts at the touch, since letting go comes unevenly. A key's click has no detail.
$("#tap").onpointerdown = () => act("TapTempo");
$("#tap").onclick = ({ detail }) => detail || act("TapTempo");
for (const button of $$("[data-move]")) button.onclick = () => act("Loop", { move: button.dataset.move });
