// Calibration: the three poses, and the prompt for the one that is due.

import { $, $$, setText } from "./dom.js";
import { act, actAloud, now, on } from "./link.js";

const INVITATION = "Aim the camera so that both hands fit in its picture. Then hold each pose until the next tone.";

on("status", ({ state, progress, calibration = "" }) => {
  const running = state === "calibrating";
  const steps = $$(".poses li");
  const due = running ? Math.max(0, steps.findIndex((item) => item.dataset.step === progress?.step)) : -1;
  steps.forEach((item, index) => (item.ariaCurrent = index === due ? "step" : null));
  $(".poses").classList.toggle("running", running);
  const inUse = calibration.startsWith("made");
  const resting = running ? "" : inUse ? "A calibration is in use. Calibrate again after moving the camera." : INVITATION;
  setText($("#prompt"), (progress?.step === "done" ? "Calibrated. " : "") + (progress?.message ?? resting));
  $("#prompt").dataset.step = progress?.step ?? "";
  setText($("#calibrate"), running ? "Cancel" : "Calibrate");
  $("#calibrate").classList.toggle("primary", !running);
  $("#reset-calibration").disabled = running || calibration === "none";
  $("#undo-reset").disabled = running || calibration !== "none";
});

on("settings", ({ low_is_loud }) => {
  const heights = low_is_loud ? [4, 58] : [58, 4];
  $$(".poses .volume-hand").slice(1).forEach((hand, index) => hand.setAttribute("y", heights[index]));
});

$("#calibrate").onclick = () => act(now.status?.state === "calibrating" ? "CancelCalibration" : "Calibrate");
$("#reset-calibration").onclick = () => act("ResetCalibration", { undo: false });
$("#undo-reset").onclick = () => actAloud("ResetCalibration", { undo: true });
