// The sound's controls, which are heard at once, and saving them.

import { control } from "./controls.js";
import { $, ask, element, fill, setText } from "./dom.js";
import { act, actAloud, now, on, sender } from "./link.js";

const controls = new Map();
// Showing the box's values afterwards also takes back one that it refused.
const adjustments = sender((values) => act("Adjust", { values }), () => show(now.settings));

function show({ values, adjusted, idle }) {
  for (const [key, { node, show: showValue }] of controls) {
    if (!adjustments.busy) showValue(values[key]);
    node.classList.toggle("idle", key in idle);
    node.classList.toggle("adjusted", adjusted.includes(key));
  }
  $("#save").disabled = $("#revert").disabled = !adjusted.length;
}

on("form", (form) => {
  for (const spec of form.controls) {
    const card = $(`[data-group="${spec.group}"]`);
    const made = control(spec, (value) => {
      explain();
      adjustments.send({ [spec.key]: value });
    });
    const hint = $(".hint", card);
    const explain = () => setText(hint, `${spec.label}: ${now.settings?.idle[spec.key] ?? spec.about}`);
    made.node.addEventListener("focusin", explain);
    hint.before(made.node);
    controls.set(spec.key, made);
  }
});

on("settings", show);

on("status", ({ preset, presets }) => {
  if (!preset) return;
  fill($("#preset"), presets, (name) => element("option", { value: name }, name));
  $("#preset").value = preset;
});

$("#preset").onchange = ({ target }) => act("ChoosePreset", { name: target.value });
$("#revert").onclick = () => actAloud("Revert");
$("#save").onclick = () => Promise.resolve(adjustments.sending).then(() => actAloud("Save"));
$("#save-as").onclick = async () => {
  const name = await ask("A name for the new preset", "Save", true);
  if (name) actAloud("SaveAs", { name });
};
