// The set list. Each change is saved at once.

import { $, $$, element, fill, iconButton } from "./dom.js";
import { act, now, on } from "./link.js";

const SETTLE_MS = 1500; // for the instrument to read the saved file
let edited = null; // the list as it was last sent, until the box reports it
let saving = Promise.resolve();
let settling;

const songs = () => edited ?? now.status.set_list;

function save(names) {
  const before = songs();
  edited = names;
  clearTimeout(settling);
  show();
  saving = saving.then(async () => {
    await act("OrderSongs", { names, before });
    if (edited !== names) return;
    settling = setTimeout(() => {
      edited = null;
      show();
    }, SETTLE_MS);
  });
}

function move(from, step) {
  const names = [...songs()];
  if (!(from + step in names)) return;
  names.splice(from + step, 0, ...names.splice(from, 1));
  save(names);
  $$(".icon", $("#songs").children[from + step])[step < 0 ? 0 : 1].focus();
}

function row([name, known], index, all) {
  const choose = () => act("ChooseSong", { number: index + 1 });
  const remove = () => save(songs().filter((_, other) => other !== index));
  return element(
    "li",
    { className: "song-row" },
    element("button", { className: "name", onclick: choose }, element("b", {}, `${index + 1}`), element("span", {}, name, !known && " (no such preset)")),
    Object.assign(iconButton("up", `Move ${name} up`, () => move(index, -1)), { ariaDisabled: index === 0 }),
    Object.assign(iconButton("down", `Move ${name} down`, () => move(index, 1)), { ariaDisabled: index === all.length - 1 }),
    iconButton("cross", `Remove ${name}`, remove),
  );
}

function show() {
  const { presets, song } = now.status;
  if (!presets) return;
  $("#no-songs").hidden = songs().length > 0;
  fill($("#songs"), songs().map((name) => [name, presets.includes(name)]), row);
  $$("#songs li").forEach((item, index) => (item.ariaCurrent = index + 1 === song ? "true" : null));
  fill($("#addable"), presets, (name) => element("button", { ariaLabel: `Add ${name}`, onclick: () => save([...songs(), name]) }, `+ ${name}`));
}

on("status", show);
