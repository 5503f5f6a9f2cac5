// The keyboard, the mouse and the buttons of the bar.

const DOUBLE_CLICK_MS = 500;
const DOUBLE_TAP_MS = 300; // where a touch screen does not count taps
const SHORT_NAMES = { "first player": "1st", "second player": "2nd", "third player": "3rd", "fourth player": "4th" };
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

let lastPress = { time: -Infinity }; // the last click that changed the game
let focusedAt = null; // where the keyboard's focus should come back to, once there is something to press

const choices = () => [...byId("stage").querySelectorAll("button")].filter((each) => each.offsetParent);

function centre(control) {
  const { x, y, width, height } = control.getBoundingClientRect();
  return [x + width / 2 + scrollX, y + height / 2 + scrollY];
}

function nearest(controls, [x, y], [across, down] = [1, 1]) {
  const distance = (control) => Math.hypot((centre(control)[0] - x) * across, (centre(control)[1] - y) * down);
  return controls.reduce((best, each) => (distance(each) < distance(best) ? each : best), controls[0]);
}

function restoreFocus() {
  const control = focusedAt ? nearest(choices(), focusedAt) : choices()[0];
  if (control) control.tabIndex = 0;
  if (control && focusedAt) control.focus({ preventScroll: true });
}

// To the nearest control in that direction; sideways from the end of a row, to the next in reading order.
// Returns whether the focus has moved.
function moveFocus([right, down]) {
  const controls = choices();
  const at = controls.indexOf(document.activeElement);
  let target = controls.find((each) => each.tabIndex === 0) ?? controls[0];
  if (at >= 0) {
    const [x, y] = centre(controls[at]);
    const ahead = controls.filter((each) => (centre(each)[1] - y) * down > 4);
    target = right ? controls.at((at + right) % controls.length) : (nearest(ahead, [x, y], [3, 1]) ?? controls[at]);
  }
  for (const control of controls) control.tabIndex = control === target ? 0 : -1;
  target?.focus();
  return Boolean(target) && target !== controls[at];
}

function setHints(isOn) {
  const wasInside = choices().includes(document.activeElement);
  byId("hints").setAttribute("aria-pressed", isOn);
  byId("table").classList.toggle("hinted", isOn);
  if (wasInside && !choices().includes(document.activeElement)) moveFocus([0, 0]);
}

function isInSight(part) {
  const { top, bottom } = part.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Enter presses the only button, or the one that lets play go on. Among several moves it shows the focus first.
function pressEnter() {
  const [first, ...others] = choices();
  if (first && (!others.length || first.matches(".go"))) first.click();
  else moveFocus([0, 0]);
}

// An arrow that has no control to go to scrolls the page, as all do once the game is out of sight.
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = { u: "undo", n: "restart", h: "hints" }[event.key.toLowerCase()];
  const isFree = event.target === document.body;
  const isAtTable = isFree || (byId("table").contains(event.target) && event.target !== byId("log"));
  const isPlaying = isAtTable && isInSight(byId("stage"));
  if (event.key in ARROWS) {
    if (isPlaying && moveFocus(ARROWS[event.key])) event.preventDefault();
  } else if (event.key === "Enter" && isPlaying && (isFree || event.repeat)) {
    event.preventDefault();
    if (!event.repeat) pressEnter();
  } else if (control && !byId(control).hidden) {
    byId(control).click();
  }
}

// After a move, the position and the sentence under it are in sight, however far down the move's button was.
function revealPosition() {
  const position = ["board", "things", "status"].map(byId).find((part) => part.offsetHeight);
  const [{ top }, { bottom }] = [position, byId("status")].map((part) => part.getBoundingClientRect());
  if (top < 0 && bottom - top < innerHeight) scrollBy(0, top - 8);
  else if (bottom < 0) byId("status").scrollIntoView({ block: "center" });
}

// The second half of a double click on the game does nothing, whatever has come to lie under it.
function onClick(event) {
  const control = event.target.closest("button");
  const isClose = Math.hypot(event.clientX - lastPress.x, event.clientY - lastPress.y) < 24;
  const allowed = event.detail > 1 ? DOUBLE_CLICK_MS : event.pointerType === "touch" ? DOUBLE_TAP_MS : 0;
  if (isClose && event.timeStamp - lastPress.time < allowed) {
    event.stopPropagation();
    event.preventDefault();
  } else if (byId("stage").contains(control)) {
    lastPress = { time: event.timeStamp, x: event.clientX, y: event.clientY };
    focusedAt = centre(control);
    control.addEventListener("click", revealPosition, { once: true });
  } else if (!byId("table").contains(event.target)) {
    focusedAt = null;
  }
}

function unfoldForPrint(isPrinting) {
  for (const part of document.querySelectorAll("#answer, #why")) {
    [part.open, part.wasOpen] = [isPrinting || part.wasOpen, part.open];
  }
}

function begin() {
  for (const seat of book.seats.length > 1 ? book.seats : []) {
    const control = element("button", "", SHORT_NAMES[seatName(seat)] ?? seatName(seat));
    control.setAttribute("aria-label", seatName(seat));
    control.addEventListener("click", () => newGame(seat));
    byId("seats").append(control);
  }
  byId("hints").addEventListener("click", () => setHints(byId("hints").getAttribute("aria-pressed") !== "true"));
  byId("undo").addEventListener("click", () => (made.length || abandoned) && undo());
  byId("restart").addEventListener("click", () => newGame());
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick, true);
  addEventListener("beforeprint", () => unfoldForPrint(true));
  addEventListener("afterprint", () => unfoldForPrint(false));
  byId("seating").hidden = book.seats.length < 2;
  byId("hints").hidden = byId("undo").hidden = isWatching;
  byId("table").hidden = false;
  byId("loading").hidden = true;
  restart();
  show(false);
}

openBook().then(begin);
