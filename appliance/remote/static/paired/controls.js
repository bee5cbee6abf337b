// One control for each kind of setting. Each is a native input underneath, for keyboards and
// screen readers. A control is { node, show(value) }, and calls `change` with a new value.

import { element, engraved, signed } from "./dom.js";

const DRAG_PX = 220; // from one end of a knob to the other
const MOST_CHIPS = 6;

const worded = (choice) => engraved(String(choice)).replace(/-/g, " ");

export function control(spec, change) {
  const make = spec.switch ? toggle : !spec.choices ? knob : spec.choices.length > MOST_CHIPS ? menu : chips;
  const made = make(spec, change);
  made.node.title = spec.about ?? "";
  return made;
}

function knob({ label, about, unit, low, high, whole }, change) {
  const step = whole ? 1 : 10 ** Math.floor(Math.log10((high - low) / 50));
  const digits = Math.max(0, -Math.round(Math.log10(step)));
  const input = element("input", { type: "range", min: low, max: high, step, ariaLabel: label, ariaDescription: about });
  const dial = element("span", { className: "dial" }, element("i"));
  const reading = element("span", { className: "value", ariaHidden: "true" });

  function show(value) {
    input.value = value;
    const share = (of) => (of - low) / (high - low);
    const origin = low === -high ? 0.5 : 0; // the lit arc of a knob that goes both ways starts at its top
    const turns = { turn: share(value), from: Math.min(origin, share(value)), to: Math.max(origin, share(value)) };
    for (const [name, part] of Object.entries(turns)) dial.style.setProperty(`--${name}`, `${270 * part}deg`);
    const percent = !unit && !whole && high <= 1;
    const number = percent ? Math.round(100 * value) : Number(value.toFixed(digits));
    const suffix = percent ? "%" : unit && unit.length <= 5 ? ` ${unit}` : "";
    reading.textContent = input.ariaValueText = `${low < 0 ? signed(number) : number}${suffix}`;
  }

  function turnTo(value) {
    const before = input.valueAsNumber;
    input.value = value; // which rounds it, and holds it within bounds
    if (input.valueAsNumber !== before) input.oninput();
  }

  input.oninput = () => {
    show(input.valueAsNumber);
    change(input.valueAsNumber);
  };
  dial.onpointerdown = (down) => {
    const start = input.valueAsNumber;
    dial.setPointerCapture(down.pointerId);
    // A finger that moves up or down is scrolling the page.
    dial.onpointermove = ({ clientX, clientY, pointerType }) => {
      const moved = clientX - down.clientX + (pointerType === "mouse" ? down.clientY - clientY : 0);
      turnTo(start + (moved / DRAG_PX) * (high - low));
    };
    dial.onpointercancel = () => turnTo(start);
  };
  dial.onlostpointercapture = () => (dial.onpointermove = dial.onpointercancel = null);
  return { node: element("label", { className: "knob" }, input, dial, reading, element("span", {}, label)), show };
}

function chips({ key, label, choices }, change) {
  const inputs = choices.map((value) => element("input", { type: "radio", name: key, value, onchange: () => change(value) }));
  const options = inputs.map((input) => element("label", {}, input, element("span", {}, worded(input.value))));
  return {
    node: element("fieldset", { className: "options" }, element("legend", {}, label), ...options),
    show: (value) => inputs.forEach((input) => (input.checked = input.value === value)),
  };
}

function menu({ label, about, choices }, change) {
  // For a value that the settings file gives in another way, such as a list or a number of hertz.
  const other = element("option", { disabled: true, hidden: true });
  const options = choices.map((value) => element("option", { value }, worded(value)));
  const select = element("select", { ariaDescription: about, onchange: () => change(select.value) }, other, ...options);
  return {
    node: element("label", { className: "menu" }, element("span", {}, label), select),
    show(value) {
      other.textContent = Array.isArray(value) ? "your own" : worded(value);
      (options.find((option) => option.value === value) ?? other).selected = true;
    },
  };
}

function toggle({ label, about }, change) {
  const input = element("input", { type: "checkbox", role: "switch", ariaDescription: about, onchange: () => change(input.checked) });
  return { node: element("label", { className: "toggle" }, label, input), show: (value) => (input.checked = value) };
}
