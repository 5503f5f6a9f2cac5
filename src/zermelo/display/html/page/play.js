// Plays the points that play_data.py wrote. Every text goes in as textContent, never as markup.
"use strict";

const OVER = -1;
const QUIET_STEPS = 200; // with no move of the person's, before the page waits for them
const PACED_EVENTS = 30; // in a row; the rest of a long run is played at once
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
const MOST_LOGGED = 300;
const SIGNS = { wins: "▲", best: "▲", draws: "●", loses: "▼", worse: "▼" };

const byId = (id) => document.getElementById(id);
const book = JSON.parse(byId("book").textContent);
const isWatching = book.seats.length === 0;

let you = book.seats[0] ?? 0;
let state; // replaced and never changed, so that an undo can go back to an old one
let made; // the person's moves, each with the state before it
let timer;
let wantsFocus = false;

function pointAt(number) {
  const [picture, player, chooser, ways, extras] = book.points[number];
  return {
    picture: book.texts[picture],
    player,
    chooser,
    isFree: ways[0].length > 4,
    lots: extras.lots ?? [[extras.played ?? 0, 1]],
    hiddenFrom: extras.hidden ?? [],
    sight: book.texts[extras.sight ?? 0],
    alike: book.alike[extras.alike],
    ways: ways.map(([label, next, effect, chanceOrGrade, outlook, regret, drawing], index) => ({
      told: extras.told?.[index] ?? [],
      settles: !book.hidesTotals || (extras.settles ?? []).includes(index),
      label: book.texts[label],
      next,
      effect: book.effects[effect],
      chance: chanceOrGrade,
      grade: book.texts[chanceOrGrade],
      outlook: book.texts[outlook],
      regret: book.texts[regret],
      drawing: book.texts[drawing],
    })),
  };
}

function drawn(items, chanceOf) {
  if (items.length === 1) return items[0];
  let left = Math.random();
  return items.find((item) => (left -= chanceOf(item)) < 0) ?? items.at(-1);
}

function nameOf(player) {
  if (isWatching && book.players > 1) return `player ${player}`;
  if (player === you) return "you";
  return book.players === 2 ? "the computer" : `player ${player}`;
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => String(Number(number.toPrecision(10)));
const isYours = (point) => point.isFree && point.chooser === you;

// ---- Playing

function restart() {
  made = [];
  state = { at: 0, ending: null, log: [], tallies: new Map(), payoffs: Array(book.players).fill(0) };
  state.shown = state; // the totals as they stood when there was last no secret
  run(isWatching ? 0 : QUIET_STEPS);
}

function story(point, way) {
  if (!way.label || point.hiddenFrom.includes(you)) return null;
  const [verb, verbs] = book.movesArePositions ? ["move to", "moves to"] : ["play", "plays"];
  if (isYours(point)) return { text: `${point.sight} You ${verb} ${way.label}.`.trim(), isYours: true };
  if (point.chooser !== null) return { text: `${capital(nameOf(point.chooser))} ${verbs} ${way.label}.` };
  const name = nameOf(point.player);
  const whose = book.players > 1 ? `, on ${name === "you" ? "your" : `${name}'s`} turn` : "";
  return { text: `Chance${whose}: ${way.label}` };
}

// A secret that can now be told.
function disclosure([player, text, isFields]) {
  const what = book.texts[text];
  if (player === null) return { text: `Chance was: ${what}` };
  if (isFields) return { text: `Hidden${book.players > 1 ? `, with ${nameOf(player)} on turn` : ""}: ${what}` };
  return player === you ? null : { text: `${capital(nameOf(player))} played ${what}.` };
}

function take(point, way) {
  const lines = [story(point, way), ...way.told.map(disclosure)].filter(Boolean);
  const tallies = new Map(state.tallies);
  for (const [name, amount] of way.effect?.counts ?? []) tallies.set(name, (tallies.get(name) ?? 0) + amount);
  state = {
    at: way.next === OVER ? state.at : way.next,
    ending: way.next === OVER ? way.effect : null,
    log: [...state.log, ...lines].slice(-MOST_LOGGED),
    shown: state.shown,
    tallies,
    payoffs: state.payoffs.map((total, player) => total + (way.effect?.payoffs[player] ?? 0)),
  };
  if (way.settles) state.shown = { tallies, payoffs: state.payoffs };
  return lines.length > 0;
}

// Let chance and the others play, for at most this many steps. A secret event takes no time, which would tell of it.
function run(steps, paced = PACED_EVENTS) {
  clearTimeout(timer);
  while (!state.ending && steps > 0) {
    const point = pointAt(state.at);
    if (isYours(point)) break;
    const way = point.isFree ? point.ways[drawn(point.lots, (lot) => lot[1])[0]] : drawn(point.ways, (each) => each.chance);
    const isTold = take(point, way);
    if (way.effect) steps -= 1;
    if (isTold && PAUSE_MS && paced > 0 && steps > 0 && !state.ending && !isYours(pointAt(state.at))) {
      timer = setTimeout(run, PAUSE_MS, steps, paced - 1);
      return show(true);
    }
  }
  show(false);
}

function play(point, way) {
  made.push({ before: state, way });
  take(point, way);
  if (!PAUSE_MS || state.ending || point.sight) return run(QUIET_STEPS);
  timer = setTimeout(run, PAUSE_MS, QUIET_STEPS);
  show(true);
}

function undo() {
  if (!made.length) return;
  state = made.pop().before;
  // What was seen since must tell nothing, so the secret is drawn again from what the chooser knew.
  const { alike } = pointAt(state.at);
  if (alike) state = { ...state, at: drawn(alike, (each) => each[1])[0] };
  run(0);
}

// ---- Showing

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(label, action) {
  const control = element("button", "");
  control.type = "button";
  control.append(element("span", label, "label"));
  control.addEventListener("click", () => {
    wantsFocus = true;
    action();
  });
  return control;
}

function moveButton(point, way) {
  const control = button(way.drawing || way.label, () => play(point, way));
  if (way.drawing) {
    control.firstChild.classList.add("drawing");
    control.firstChild.setAttribute("role", "img");
    control.firstChild.setAttribute("aria-label", way.label);
  }
  if (byId("hints").checked) {
    control.className = way.grade;
    control.append(element("span", `${SIGNS[way.grade]} ${way.grade === "best" ? "best: " : ""}${way.outlook}`, "worth"));
  }
  return control;
}

function verdict({ results }) {
  const winner = results.indexOf("win");
  if (!results.length) return "The game is over.";
  if (results[you] === "draw") return "The game is a draw.";
  if (winner < 0) return "You lose.";
  if (nameOf(winner) === "you") return "You win.";
  return isWatching ? `${capital(nameOf(winner))} wins.` : `You lose: ${nameOf(winner)} wins.`;
}

function totals() {
  const { shown } = state;
  const whose = (player) => (book.players === 1 ? "payoff" : `${nameOf(player)}:`);
  const payoffs = shown.payoffs.some(Boolean) ? shown.payoffs.map((total, player) => [whose(player), total]) : [];
  const parts = [...payoffs, ...shown.tallies].map(([name, total]) => `${name} ${rounded(total)}`);
  return parts.length ? `Totals: ${parts.join(", ")}` : "";
}

function mistakes() {
  return made.flatMap(({ way }, number) => (way.regret ? [`Move ${number + 1}: ${way.regret}`] : []));
}

// The sentence above the buttons, and the buttons.
function offer(point, isBusy) {
  if (state.ending) {
    const count = mistakes().length;
    const review = ` You made ${count ? counted(count, "mistake") : "no mistakes"} in ${counted(made.length, "move")}.`;
    return [verdict(state.ending) + (made.length ? review : ""), [button("Play again", restart)]];
  }
  if (isBusy) return [state.log.at(-1)?.text ?? "…", []];
  if (isYours(point)) {
    const sentence = `${point.sight} Your move.${book.movesArePositions ? " Move to:" : ""}`.trim();
    return [sentence, point.ways.map((way) => moveButton(point, way))];
  }
  const sentence = isWatching ? "Nobody has a choice in this game." : `${QUIET_STEPS} steps went by with no move of yours.`;
  return [sentence, [button("Next step", () => run(1)), button("Play on", () => run(QUIET_STEPS))]];
}

function show(isBusy) {
  const point = pointAt(state.at);
  const [sentence, buttons] = offer(point, isBusy);
  byId("table").setAttribute("aria-busy", isBusy);
  byId("board").textContent = point.picture;
  byId("board").classList.toggle("line", !point.picture.includes("\n"));
  // A step that ends the game leaves no position, so the board is the one that the step began with.
  const isStale = state.ending && point.picture && point.ways[0].label;
  byId("totals").textContent = [isStale ? "Before the last step." : "", totals()].join(" ").trim();
  byId("status").textContent = sentence;
  byId("moves").replaceChildren(...buttons);
  byId("review").replaceChildren(...(state.ending ? mistakes() : []).map((text) => element("li", text)));
  byId("undo").disabled = !made.length;
  showLog();
  if (wantsFocus && buttons.length) {
    wantsFocus = false;
    buttons[0].focus({ preventScroll: true });
  }
}

// Lines that are already there stay, so that a screen reader speaks only the new ones.
function showLog() {
  const log = byId("log");
  const kept = new Map([...log.children].map((item) => [item.line, item]));
  for (const [line, item] of kept) if (!state.log.includes(line)) item.remove();
  for (const line of state.log.filter((each) => !kept.has(each))) {
    const item = Object.assign(element("li", line.text, line.isYours ? "yours" : ""), { line });
    log.insertBefore(item, kept.get(state.log.slice(state.log.indexOf(line)).find((each) => kept.has(each))) ?? null);
  }
  log.scrollTop = log.scrollHeight;
}

// ---- Controls

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.tagName === "SELECT") return;
  const buttons = [...byId("moves").children];
  const at = buttons.indexOf(document.activeElement);
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const control = { u: "undo", n: "restart", h: "hints" }[event.key.toLowerCase()];
  const isSideways = event.target === document.body && ["ArrowLeft", "ArrowRight"].includes(event.key);
  if (step && (at >= 0 || isSideways)) {
    buttons.at(at < 0 ? 0 : (at + step) % buttons.length)?.focus();
    event.preventDefault();
  } else if (control) {
    wantsFocus = true;
    byId(control).click();
  }
}

function seatName(player) {
  return book.players === 2 ? ["the first player", "the second player"][player] : `player ${player}`;
}

byId("seat").append(...book.seats.map((player) => new Option(seatName(player), player)));
byId("seat").addEventListener("change", () => {
  you = Number(byId("seat").value);
  restart();
});
byId("hints").addEventListener("change", () => show(byId("table").getAttribute("aria-busy") === "true"));
byId("undo").addEventListener("click", () => {
  wantsFocus = true;
  undo();
});
byId("restart").addEventListener("click", restart);
document.addEventListener("keydown", onKey);
byId("seating").hidden = book.seats.length < 2;
byId("hinting").hidden = byId("undo").hidden = isWatching;
byId("table").hidden = false;
restart();
