// The pairing screen. A QR code's secret comes after the #, which a browser sends nowhere.

const [name, button, message, otherWay] = ["#name", "button", "#message", "#other-way"].map(
  (selector) => document.querySelector(selector),
);
let secret = null;

function offer(found) {
  secret = found;
  button.textContent = secret ? "Pair" : "Pair by the box's button";
  otherWay.hidden = Boolean(secret);
}

function takeSecret() {
  const found = location.hash.match(/^#pair=(.+)/)?.[1] ?? null;
  if (found) history.replaceState(null, "", "/");
  offer(found);
}

function say(text, kind) {
  message.textContent = text;
  message.className = kind;
}

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  say(secret ? "" : "Now hold the box's preset button for three seconds.", "waiting");
  try {
    const body = JSON.stringify({ name: name.value, secret });
    const response = await fetch("/pair", { method: "POST", body });
    if (response.ok) return location.reload();
    say((await response.json()).message, "refused");
    if (response.status === 400) offer(null); // the code is spent, and the button may still work
  } catch {
    say("The box does not answer. Check that the phone is on its Wi-Fi.", "refused");
  }
  button.ariaDisabled = null;
});

name.value = navigator.userAgent.match(/iPhone|iPad|Android/)?.[0] ?? "Browser";
addEventListener("hashchange", takeSecret);
takeSecret();
