// The camera's picture, as the player would see it, with the hands and the field drawn over it.

import { $$, colour, engraved, surface } from "./dom.js";
import { QUIET_MS, now, pause, request, whileVisible } from "./link.js";

const ROLE_COLOURS = { pitch: "blue", volume: "green", none: "amber" };

function draw(canvas, photo, { orientation, hands, lines, edge, ignored }) {
  const { pen, width: roomWide, height: roomHigh } = surface(canvas);
  const { transposed, flip_x, flip_y } = orientation;
  const [across, down] = transposed ? [photo.height, photo.width] : [photo.width, photo.height];
  // The whole frame shows, since aiming is about what lies at its borders.
  const zoom = Math.min(roomWide / across, roomHigh / down);
  const [width, height] = [across * zoom, down * zoom];
  pen.translate((roomWide - width) / 2, (roomHigh - height) / 2);

  pen.save();
  pen.beginPath();
  pen.roundRect(0, 0, width, height, 14);
  pen.clip();
  pen.translate(width / 2, height / 2);
  pen.scale(flip_x ? -width : width, flip_y ? -height : height);
  if (transposed) pen.transform(0, 1, 1, 0, 0, 0);
  pen.globalAlpha = 0.42; // a lit ceiling would dazzle on a dark stage
  pen.drawImage(photo, -0.5, -0.5, 1, 1);
  pen.restore();

  function trace(points, name, lineWidth, dashes = []) {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x * width, y * height);
    if (points.length > 2) pen.closePath();
    pen.setLineDash(dashes);
    Object.assign(pen, { lineWidth, strokeStyle: colour(name), fillStyle: `${colour(name)}38` });
    pen.fill();
    pen.stroke();
  }
  for (const corners of ignored) trace(corners, "violet", 1, [3, 4]);
  for (const { role, points } of hands) trace(points, ROLE_COLOURS[role], 2);
  if (edge) trace(edge, "blue", 2);
  for (const { note, points } of lines) {
    trace(points, "ink", 1, [4, 6]);
    const [x, y] = [Math.min(Math.max(points[1][0] * width, 22), width - 22), Math.max(points[1][1] * height - 16, 16)];
    pen.beginPath();
    pen.roundRect(x - 17, y - 10, 34, 20, 10);
    Object.assign(pen, { fillStyle: colour("ground"), textAlign: "center" }).fill();
    Object.assign(pen, { fillStyle: colour("ink") }).fillText(engraved(note), x, y + 1);
  }
  canvas.dataset.hands = hands.length;
}

// A picture from a camera that has gone would mislead.
function blank(canvas) {
  const { pen, width, height } = surface(canvas);
  Object.assign(pen, { fillStyle: colour("soft"), textAlign: "center" }).fillText("No picture", width / 2, height / 2);
  delete canvas.dataset.hands;
}

// The next picture is asked for only when this one is drawn, and only while one is on the screen.
whileVisible(async () => {
  const canvas = $$(".picture").find((each) => each.offsetParent);
  if (!canvas) return pause(100);
  try {
    if (!now.status?.camera) throw new Error("no camera");
    const bytes = new Uint8Array(await (await request("picture", { signal: AbortSignal.timeout(QUIET_MS) })).arrayBuffer());
    const split = bytes.indexOf(10);
    const photo = await createImageBitmap(new Blob([bytes.subarray(split + 1)]));
    draw(canvas, photo, JSON.parse(new TextDecoder().decode(bytes.subarray(0, split))));
    photo.close();
  } catch {
    blank(canvas);
    await pause(300);
  }
});
