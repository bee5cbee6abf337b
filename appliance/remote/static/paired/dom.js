// Small helpers for the document. Names and messages only ever enter it as text.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.ariaHidden = "true";
  svg.append(use);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  element("button", { className: "icon", ariaLabel: label, onclick }, icon(name));

// Writing the same text again would make a screen reader say it again.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Rebuilds a list only when its content changes, so that the focus stays where it is.
export function fill(target, items, make) {
  const content = JSON.stringify(items);
  if (target.content === content) return;
  target.content = content;
  target.replaceChildren(...items.map(make));
}

export const signed = (number) => `${number > 0 ? "+" : ""}${number}`.replace("-", "−");
export const engraved = (note) => note.replace("#", "♯").replace(/(?<first>[A-G])b/, "$<first>♭");

const palette = getComputedStyle(document.documentElement);
export const colour = (name) => palette.getPropertyValue(`--${name}`);

// Clears a canvas, and gives it one pixel for each of the screen's. Drawing is in CSS pixels.
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
  pen.font = `600 12px ${palette.fontFamily}`;
  return { pen, width, height };
}

let toastTimer;
export function toast(text, refused = false) {
  Object.assign($("#toast"), { textContent: text, className: refused ? "refused" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 2000 + 50 * text.length);
}

// Resolves to the typed text, or to true if none was asked for. Null means cancelled.
export function ask(question, verb, typed = false) {
  const dialog = $("dialog");
  $("#question").textContent = question;
  $(".primary", dialog).textContent = verb;
  const input = Object.assign($("input", dialog), { hidden: !typed, disabled: !typed, value: "" });
  $("[type=button]", dialog).onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? !typed || input.value : null);
  });
}
