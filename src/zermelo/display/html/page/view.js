// Draws the players, the fields and the log of a state. Every text goes in as textContent, never as markup.

const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const MOST_REPEATED = 5;

const byId = (id) => document.getElementById(id);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => String(Number(number.toPrecision(10)));
const signed = (number) => `${number > 0 ? "+" : ""}${rounded(number)}`;
const seatName = (player) => book.names[player].replace(/^the /, "");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function nameOf(player) {
  if (isWatching && book.players > 1) return book.names[player];
  if (player === you) return "you";
  return book.players === 2 ? "the computer" : book.names[player];
}

function tileElement({ name, text }) {
  return element("div", "tile", element("span", text.length > 12 ? "long" : "value", text), name && element("span", "name", name));
}

function showPlayers(state) {
  const { payoffs, tallies } = state.shown;
  const { point, scene, ending } = state;
  const onTurn = ending ? ending.results.indexOf("win") : point.secrets && !isYours(point) ? null : (point.chooser ?? (book.turns ? point.player : null));
  const paid = (player) => (book.pays ? [{ name: "payoff", text: rounded(payoffs[player]) }] : []);
  const cards = payoffs.map((_, player) =>
    element(
      "div",
      `player side${player % 4}${player === onTurn ? " on-turn" : ""}`,
      book.marks[player] && markElement(book.marks[player]),
      element("span", "who", capital(nameOf(player).replace("the ", "")), !nameOf(player).endsWith(seatName(player)) && element("small", "", seatName(player))),
      ...[...scene.tiles.filter((tile) => tile.owner === player), ...paid(player)].map(tileElement),
    ),
  );
  byId("players").replaceChildren(...(book.players > 1 ? cards : []));
  const latest = new Map(); // draws of one name in a row, such as two dice, share a tile
  state.drawn.forEach(({ kind, head, text }, at) => {
    if (kind === "outcome") latest.set(head, [...(state.drawn[at - 1]?.head === head ? (latest.get(head) ?? []) : []), text]);
  });
  const outcomes = [...latest].map(([name, texts]) => ({ name, text: texts.join(", ") })).filter(({ name }) => !scene.tiles.some((tile) => tile.name === name));
  const tiles = [...scene.tiles.filter((tile) => tile.owner === null), ...outcomes.slice(-MOST_REPEATED)];
  byId("tiles").replaceChildren(...tiles.map(tileElement));
  const totals = [...(book.players === 1 ? paid(0) : []).map(({ name, text }) => [name, Number(text)]), ...tallies];
  const parts = totals.map(([name, total]) => `${name}: ${/ \d+$/.test(name) && Number.isInteger(total) ? counted(total, "time") : rounded(total)}`);
  byId("totals").textContent = [...(scene.isStale ? ["Shown as it was before the last step"] : []), ...parts].join(" · ");
}

// Where the rules get only the sum of some dice, one of the throws with that sum is drawn.
const thrownFaces = new WeakMap();
function facesOf(line) {
  if (!line.dice.includes(0)) return line.dice;
  if (!thrownFaces.has(line)) {
    const throws = line.dice.reduce((all) => all.flatMap((faces) => [1, 2, 3, 4, 5, 6].map((face) => [...faces, face])), [[]]);
    const fitting = throws.filter((faces) => faces.reduce((sum, face) => sum + face) === Number(line.text));
    thrownFaces.set(line, drawn(fitting, () => 1 / fitting.length) ?? []);
  }
  return thrownFaces.get(line);
}

function dieElement(face) {
  const pips = Array.from({ length: 9 }, (_, at) => element("span", PIPS[face].includes(at) ? "pip" : ""));
  return element("span", "die", ...pips);
}

function lineElement(line) {
  const { kind, who, head, text, isLate, endsRound } = line;
  const name = who === null ? "" : nameOf(who);
  let words = text;
  if (kind === "move") words = `${capital(name)} ${isLate && head === "play" ? "played" : head + (name === "you" ? "" : "s")} ${text}.`;
  if (kind === "outcome") words = `${head}${isLate ? " was" : ":"} ${text}`;
  const whose = kind === "outcome" && name && element("span", "whose", `${name === "you" ? "Your" : `${capital(name)}'s`} `);
  const side = who === null || book.players === 1 ? "" : ` side${who % 4}`;
  return element("li", `${kind}${side}${endsRound ? " ends-round" : ""}`, element("span", "", whose, words), ...facesOf(line).map(dieElement));
}

// Lines that are already there stay, so that a screen reader speaks only the new ones.
function showLog({ log: lines, scene }, recent) {
  const log = byId("log");
  const wanted = new Set(lines);
  for (const item of [...log.children]) if (!wanted.has(item.line)) item.remove();
  const items = new Map([...log.children].map((item) => [item.line, item]));
  lines.forEach((line, at) => {
    const item = items.get(line) ?? log.insertBefore(Object.assign(lineElement(line), { line }), log.children[at] ?? null);
    item.classList.toggle("old", !recent.includes(line));
  });
  log.scrollTop = log.scrollHeight;
  const latest = [...log.children].filter((item) => !item.classList.contains("old")).slice(-MOST_REPEATED);
  byId("latest").textContent = latest.map((item) => item.textContent.replace(/([^.!?])$/, "$1.")).map(capital).join(" ");
  const thrown = recent.findLast((line) => line.dice.length && !line.isLate);
  byId("dice").className = (thrown?.who ?? null) === null ? "" : `side${thrown.who % 4}`;
  // Where some dice were kept, the variable of that name has the whole hand.
  const hand = scene.tiles.find(({ name, text }) => name === thrown?.head && /^[1-6](, [1-6])+$/.test(text));
  byId("dice").replaceChildren(...(hand?.text.split(", ") ?? (thrown ? facesOf(thrown) : [])).map(dieElement));
}
