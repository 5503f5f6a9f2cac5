// The pace of play, and the controls.

const QUIET_STEPS = 200; // with no move of the person's, before the page waits for them
const PACED_EVENTS = 30; // in a row; the rest of a long run is played at once
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 650;
const DOUBLE_TAP_MS = 400;
const THROWS = { roll: "Roll", dice: "Roll", flip: "Flip", flips: "Throw" };
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

let state;
let made = []; // the person's moves, each with the state before it
let abandoned = null; // the game that New game replaced, which Undo brings back
let seen = new Set(); // the lines from before the person last did something
let results = []; // of the games before this one
let timer;
let lastTap = { time: -Infinity };
let focusedAt = null; // where the keyboard's focus should come back to, once there is something to press

// ---- Playing

function restart(seat = you) {
  abandoned = made.length ? { state, made, you, results } : null;
  results = state?.ending ? [...results, state.ending.results[you]] : results;
  if (seat !== you) [you, results] = [seat, []];
  [state, made] = [firstState(), []];
}

// The person throws their own dice, unless they have just asked to.
const isYourThrow = ({ point }) =>
  !isWatching && point.startsStep && point.player === you && !point.secrets && point.verb in THROWS;

// Let chance and the others play, for at most this many steps. A secret event takes no time, which would tell of it.
function run(steps, isAsked, paced = PACED_EVENTS) {
  clearTimeout(timer);
  const goesOn = () => !state.ending && steps > 0 && !isYours(state.point) && (isAsked || !isYourThrow(state));
  while (goesOn()) {
    const [way, last] = [chosen(state), state.log.at(-1)];
    state = after(state, way);
    steps -= way.effect ? 1 : 0;
    isAsked = false;
    if (PAUSE_MS && paced > 0 && state.log.at(-1) !== last && goesOn()) {
      timer = setTimeout(run, PAUSE_MS, steps, false, paced - 1);
      return show(true);
    }
  }
  show(false);
}

function act(action) {
  seen = new Set(state.log);
  action();
}

function play(way) {
  seen = new Set(state.log);
  const { point } = state;
  made = [...made, { before: state, way }];
  state = after(state, way);
  const isSameTurn = state.point.player === point.player && point.chooser === point.player;
  const waits = state.point.chooser !== null || !isSameTurn;
  if (!PAUSE_MS || state.ending || point.secrets || isYours(state.point) || !waits) return run(QUIET_STEPS, isSameTurn);
  timer = setTimeout(run, PAUSE_MS, QUIET_STEPS, isSameTurn);
  show(true);
}

function undo() {
  if (made.length) [state, made] = [redrawn(made.at(-1).before), made.slice(0, -1)];
  else if (abandoned) [{ state, made, you, results }, abandoned] = [abandoned, null];
  seen = new Set();
  run(isYours(state.point) ? 0 : QUIET_STEPS, false);
}

function newGame(seat = you) {
  restart(seat);
  run(isWatching ? 0 : QUIET_STEPS, false);
}

// ---- Showing

function verdict({ results }) {
  const winner = results.indexOf("win");
  const { payoffs } = state.totals;
  if (!results.length) return `The game is over.${payoffs.some(Boolean) && !isWatching ? ` Your payoff is ${rounded(payoffs[you])}.` : ""}`;
  if (results[you] === "draw") return "The game is a draw.";
  if (winner < 0) return "You lose.";
  if (nameOf(winner) === "you") return "You win!";
  return isWatching ? `${capital(nameOf(winner))} wins.` : `You lose: ${nameOf(winner)} wins.`;
}

function mistakes() {
  return made.flatMap(({ before, way }, number) => {
    const { ways, lots } = before.point;
    const best = [ways[lots[0][0]], ...ways].find((each) => each.isBest);
    if (way.isBest || way.grade === best.grade) return [];
    const told = (each) => `${spoken(before, each)} (${each.outlook})`;
    return [`Move ${number + 1}: ${told(way)}. Better was ${told(best)}.`];
  });
}

function button(label, action) {
  const control = element("button", "go", element("span", "label", label));
  control.addEventListener("click", () => act(action));
  return Object.assign(control, { type: "button" });
}

// The sentence above the buttons, and the buttons that are no moves.
function offer(isBusy, isOnBoard) {
  const { point, ending } = state;
  if (ending) return [verdict(ending), [button("Play again", () => newGame())]];
  if (isBusy) return [point.chooser !== null && !point.secrets && point.chooser !== you ? `${capital(nameOf(point.chooser))} is to move…` : "…", []];
  const question = point.name ? `: which ${point.name}?` : isOnBoard ? ": pick on the board." : ".";
  if (isYours(point)) return [`Your move${question}`, []];
  const go = (label, steps) => button(label, () => run(steps, true));
  if (isWatching) return ["Chance alone plays this game.", [go(THROWS[point.verb] === "Roll" ? "Roll" : "Next step", 1), go("Play on", QUIET_STEPS)]];
  if (isYourThrow(state)) return ["Your turn.", [go(THROWS[point.verb], QUIET_STEPS)]];
  if (!state.hasBegun) return ["Ready?", [go("Start", QUIET_STEPS)]];
  return [`${QUIET_STEPS} steps went by with no move of yours.`, [go("Next step", 1), go("Play on", QUIET_STEPS)]];
}

function showReview() {
  const found = state.ending ? mistakes() : [];
  const summary = `You made ${found.length ? counted(found.length, "mistake") : "no mistakes"} in ${counted(made.length, "move")}.`;
  const list = element("ul", "", ...found.map((text) => element("li", "", text)));
  const review = found.length ? element("details", "", element("summary", "", summary), list) : summary;
  byId("review").replaceChildren(...(state.ending && made.length ? [review] : []));
  const all = [...results, state.ending?.results[you]];
  const record = Object.entries({ win: "won", draw: "drawn", lose: "lost" }).flatMap(([result, word]) => {
    const count = all.filter((each) => each === result).length;
    return count ? [`${count} ${word}`] : [];
  });
  byId("record").textContent = results.length && record.length ? `So far: ${record.join(", ")}` : "";
}

function show(isBusy) {
  const ways = !isBusy && !state.ending && isYours(state.point) ? state.point.ways : [];
  const stage = byId("stage");
  byId("table").setAttribute("aria-busy", isBusy);
  byId("table").dataset.result = state.ending ? (state.ending.results[you] ?? "over") : "";
  showPlayers(state);
  const onBoard = showBoards(state, ways, play);
  const listed = moveButtons(state, ways, onBoard, play);
  const [sentence, buttons] = offer(isBusy, onBoard.size > 0 && !listed.length);
  byId("status").textContent = sentence;
  byId("sight").textContent = ways.length && state.point.secrets ? state.point.secrets.sight : "";
  byId("pointed").replaceChildren();
  byId("moves").replaceChildren(...buttons, ...listed);
  byId("undo").setAttribute("aria-disabled", !made.length && !abandoned);
  for (const [at, control] of [...byId("seats").children].entries()) control.setAttribute("aria-pressed", book.seats[at] === you);
  showReview();
  showLog(state, state.log.filter((line) => !seen.has(line)));
  // While the computer plays, nothing below slides up under a finger.
  stage.style.minHeight = isBusy || state.ending ? `${stage.dataset.height}px` : "";
  stage.dataset.height = stage.offsetHeight;
  const control = focusedAt ? nearest(choices(), focusedAt) : choices()[0];
  if (control) control.tabIndex = 0;
  if (control && focusedAt) control.focus({ preventScroll: true });
}

// ---- Controls

const choices = () => [...byId("stage").querySelectorAll("button")].filter((each) => each.offsetParent);

function centre(control) {
  const { x, y, width, height } = control.getBoundingClientRect();
  return [x + width / 2 + scrollX, y + height / 2 + scrollY];
}

function nearest(controls, [x, y], [across, down] = [1, 1]) {
  const distance = (control) => Math.hypot((centre(control)[0] - x) * across, (centre(control)[1] - y) * down);
  return controls.reduce((best, each) => (distance(each) < distance(best) ? each : best), controls[0]);
}

// To the nearest control in that direction; sideways from the end of a row, to the next in reading order.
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
}

function setHints(isOn) {
  const wasInside = choices().includes(document.activeElement);
  byId("hints").setAttribute("aria-pressed", isOn);
  byId("table").classList.toggle("hinted", isOn);
  byId("answer").open = isOn;
  if (wasInside && !choices().includes(document.activeElement)) moveFocus([0, 0]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = { u: "undo", n: "restart", h: "hints" }[event.key.toLowerCase()];
  const arrow = ARROWS[event.key];
  const isPlaying = byId("table").contains(event.target) && event.target !== byId("log");
  if (arrow && (isPlaying || (event.target === document.body && (arrow[0] || focusedAt)))) {
    event.preventDefault();
    moveFocus(arrow);
  } else if (control && !byId(control).hidden) {
    byId(control).click();
  }
}

// The second half of a double tap counts only if it lands on a control of the same name as the first did.
function onClick(event) {
  const control = event.target.closest("button, summary");
  const label = control?.getAttribute("aria-label") ?? control?.firstChild?.textContent;
  const isClose = Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < 24;
  if (event.detail > 1 && isClose && event.timeStamp - lastTap.time < DOUBLE_TAP_MS && label !== lastTap.label) {
    event.stopPropagation();
    event.preventDefault();
    return;
  }
  lastTap = { time: event.timeStamp, x: event.clientX, y: event.clientY, label };
  if (byId("stage").contains(control)) focusedAt = centre(control);
  else if (!byId("table").contains(event.target)) focusedAt = null;
}

function begin() {
  for (const seat of book.seats.length > 1 ? book.seats : []) {
    const control = element("button", "", book.players === 2 ? ["1st", "2nd"][seat] : String(seat));
    control.setAttribute("aria-label", seatName(seat));
    control.addEventListener("click", () => newGame(seat));
    byId("seats").append(control);
  }
  byId("hints").addEventListener("click", () => setHints(byId("hints").getAttribute("aria-pressed") !== "true"));
  byId("undo").addEventListener("click", () => (made.length || abandoned) && undo());
  byId("restart").addEventListener("click", () => newGame());
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick, true);
  byId("seating").hidden = book.seats.length < 2;
  byId("hints").hidden = byId("undo").hidden = isWatching;
  byId("table").hidden = false;
  byId("loading").hidden = true;
  restart();
  show(false);
}

openBook().then(begin);
