// The doctor's findings, and the paired phones.

import { $, ask, element, setText } from "./dom.js";
import { call, on } from "./link.js";

const GRAVEST_FIRST = ["problem", "note", "ok"];

async function examine() {
  setText($("#verdict"), "Checking. This takes a few seconds.");
  const findings = await call("doctor");
  const problems = findings?.filter(({ severity }) => severity === "problem").length;
  setText($("#verdict"), !findings ? "Nothing was checked." : `${problems || "No"} problem${problems === 1 ? "" : "s"} found.`);
  const rows = GRAVEST_FIRST.flatMap((grade) => (findings ?? []).filter(({ severity }) => severity === grade));
  $("#findings").replaceChildren(
    ...rows.map(({ severity, subject, message }) =>
      element(
        "li",
        {},
        element("p", {}, element("strong", { className: "subject" }, subject), element("span", { className: "soft" }, message)),
        element("span", { className: `pill ${severity}` }, severity),
      ),
    ),
  );
}

async function listPhones() {
  const row = ({ name, unix_s, own }) => {
    const when = `Paired ${new Date(1000 * unix_s).toLocaleDateString()}${own ? " · this phone" : ""}`;
    const onclick = async () => {
      if ((await ask(`Shut ${name} out, until it pairs again?`, "Revoke")) && (await call("revoke", { name }))) listPhones();
    };
    const words = element("p", {}, element("strong", {}, name), element("span", { className: "soft" }, when));
    return element("li", {}, words, element("button", { ariaLabel: `Revoke ${name}`, onclick }, "Revoke"));
  };
  $("#phones").replaceChildren(...((await call("phones")) ?? []).map(row));
}

on("screen", (screen) => {
  if (screen !== "setup/box") return;
  listPhones();
  if (!$("#findings li")) examine();
});
$("#examine").onclick = examine;
