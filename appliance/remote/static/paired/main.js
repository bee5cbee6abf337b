// Starts the page, and shows the screen that the address names.

import { $, $$, element, fill, setText } from "./dom.js";
import { announce, connect, on, pause, request } from "./link.js";
import "./play.js";
import "./picture.js";
import "./sound.js";
import "./calibrate.js";
import "./songs.js";
import "./box.js";
import "./practise.js";
import "./takes.js";

// Each tab opens where it was left.
const lastScreens = { play: "play", setup: "setup/sound", practise: "practise/tools" };

function route() {
  const named = location.hash.slice(1);
  const exists = $$("[data-screen]").some((part) => part.dataset.screen === named);
  const screen = !exists ? "play" : (lastScreens[named] ?? named);
  const holds = (name) => `${screen}/`.startsWith(`${name}/`);
  lastScreens[screen.split("/")[0]] = screen;
  history.replaceState(null, "", `#${screen}`);
  for (const part of $$("[data-screen]")) part.hidden = !holds(part.dataset.screen);
  for (const link of $$("nav a")) link.ariaCurrent = holds(link.hash.slice(1)) ? "page" : null;
  $("main").scrollTop = 0;
  announce("screen", screen);
}

on("status", ({ state, warnings = [], preset }) => {
  document.body.dataset.state = state;
  document.body.classList.toggle("away", !preset);
  setText($("#state"), state);
  fill($("#warnings"), warnings, (text) => element("p", {}, text));
});

addEventListener("hashchange", route);
route();
let form;
while (!(form = await request("form").then((answer) => answer.json(), () => null))) await pause(1000);
announce("form", form);
connect();
