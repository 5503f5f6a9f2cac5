// Draws a state. Every text goes in as textContent, never as markup.

const SIGNS = { wins: "▲", best: "▲", draws: "●", loses: "▼", worse: "▼" };
const SHAPES = { o: "counter", "#": "block", "|": "pin", "*": "star", "✓": "disc side2", "✗": "disc side1" };
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const FEW_MOVES = 6;
const MOST_REPEATED = 5;

const byId = (id) => document.getElementById(id);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (number) => String(Number(number.toPrecision(10)));
const isEmpty = (mark) => !mark || [".", " ", "_", "-", "·"].includes(mark);
const seatName = (player) => (book.players === 2 ? ["first player", "second player"][player] : `player ${player}`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function nameOf(player) {
  if (isWatching && book.players > 1) return `${book.players === 2 ? "the " : ""}${seatName(player)}`;
  if (player === you) return "you";
  return book.players === 2 ? "the computer" : seatName(player);
}

function markElement(mark) {
  const owner = Object.keys(book.marks).find((player) => book.marks[player] === mark);
  const kind = (owner ? null : SHAPES[mark]) ?? (/^\d$/.test(mark) && !owner ? "digit" : [...mark].length === 1 ? "disc" : "card");
  return element("span", `mark ${kind}${owner ? ` side${owner % 4}` : ""}`, mark === "*" ? "★" : mark);
}

function tileElement({ name, text }) {
  return element("div", "tile", element("span", text.length > 12 ? "long" : "value", text), name && element("span", "name", name));
}

function showPlayers(state) {
  const { payoffs, tallies } = state.shown;
  const { point, scene, ending } = state;
  const onTurn = ending ? ending.results.indexOf("win") : point.secrets && !isYours(point) ? null : (point.chooser ?? (book.turns ? point.player : null));
  const paid = (player) => (payoffs.some(Boolean) ? [{ name: "payoff", text: rounded(payoffs[player]) }] : []);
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
  const latest = new Map(state.drawn.map(({ head, text }) => [head, text]));
  const outcomes = [...latest].map(([name, text]) => ({ name, text })).filter(({ name }) => !scene.tiles.some((tile) => tile.name === name));
  const tiles = [...scene.tiles.filter((tile) => tile.owner === null), ...outcomes.slice(-MOST_REPEATED)];
  byId("tiles").replaceChildren(...tiles.map(tileElement));
  const totals = [...(book.players === 1 ? paid(0) : []).map(({ name, text }) => [name, Number(text)]), ...tallies];
  const parts = totals.map(([name, total]) => `${name}: ${rounded(total)}`);
  byId("totals").textContent = [...(scene.isStale ? ["Shown as it was before the last step"] : []), ...parts].join(" · ");
}

// The squares, as "board,row,column", in which two lists of drawings differ, each with its new mark.
function changes(old, now) {
  if (old.length !== now.length) return [];
  return now.flatMap(({ rows }, board) =>
    old[board].rows.flatMap((marks, row) =>
      marks.flatMap((mark, column) => {
        const fresh = rows[row]?.[column];
        return mark === fresh || (isEmpty(mark) && isEmpty(fresh)) ? [] : [{ square: [board, row, column], mark: fresh }];
      }),
    ),
  );
}

const inOrder = (state) => state.order.map((at) => state.scene.drawings[at]);

// What a move would do to the boards. A secret step is not looked into.
function preview(state, way) {
  if (state.point.secrets) return [];
  return changes(inOrder(state), inOrder(withScene(state, way.lastScene ?? way.next().scene)));
}

// The way of each square. Where the rules name none, it is the one square that a move marks, if no other move marks it.
function waysBySquare(state, ways) {
  const named = ways.flatMap((way) => way.squares.map(([board, ...rest]) => [[state.order.indexOf(board), ...rest].join(), way]));
  if (named.length || !inOrder(state).some(({ rows }) => rows.length)) return new Map(named);
  const found = ways.flatMap((way) => {
    const all = preview(state, way);
    const marked = all.length === 1 ? all : all.filter(({ mark }) => !isEmpty(mark));
    return marked.length === 1 ? [[marked[0].square.join(), way]] : [];
  });
  return new Map(found.filter(([square]) => found.filter(([other]) => other === square).length === 1));
}

function moveControl(state, way, className, play, ...children) {
  const control = element("button", `${className} ${way.grade}`, ...children);
  const point = (isOn) => {
    for (const cell of byId("board").querySelectorAll(".pointed")) cell.classList.remove("pointed");
    const squares = isOn ? preview(state, way) : [];
    for (const { square } of squares) byId(`square-${square.join("-")}`)?.classList.add("pointed");
    const worth = element("span", "worth", `: ${way.outlook}`);
    byId("pointed").replaceChildren(...(isOn && className !== "move" ? [capital(spoken(state, way)), worth] : []));
  };
  control.addEventListener("click", () => play(way));
  for (const event of ["pointerenter", "focus"]) control.addEventListener(event, () => point(event !== "focus" || control.matches(":focus-visible")));
  for (const event of ["pointerleave", "blur"]) control.addEventListener(event, () => point(false));
  return Object.assign(control, { type: "button", tabIndex: -1 });
}

const spoken = (state, way) => `${/^\d+$/.test(way.label) ? state.point.name : ""} ${labelOf(way)}`.trim();

function showBoards(state, ways, play) {
  const bySquare = waysBySquare(state, ways);
  const drawings = inOrder(state);
  const widest = Math.max(1, ...[...state.first, ...drawings].map(({ rows }) => rows[0]?.length ?? 0));
  const fresh = new Set(changes(state.before, drawings).map(({ square }) => square.join()));
  const figures = drawings.map(({ text, rows, caption }, board) => {
    if (text !== undefined) return element("pre", text.includes("\n") ? "" : "line", text);
    const cells = rows.flatMap((marks, row) =>
      marks.map((mark, column) => {
        const square = [board, row, column].join();
        const way = bySquare.get(square);
        const className = `cell${mark.trim() ? "" : " gap"}${fresh.has(square) ? " fresh" : ""}`;
        const piece = !isEmpty(mark) && markElement(mark);
        const sign = way && element("span", "worth sign", SIGNS[way.grade]);
        const cell = way ? moveControl(state, way, className, play, piece, sign) : element("div", className, piece);
        if (way) cell.setAttribute("aria-label", spoken(state, way));
        if (!column) cell.style.gridColumnStart = 1;
        return Object.assign(cell, { id: `square-${board}-${row}-${column}` });
      }),
    );
    const marks = rows.flat();
    const isLoose = marks.every((mark) => ["o", "|", " "].includes(mark));
    const hasCards = (marks.length === 1 && !isLoose && caption && drawings.length === 1) || marks.some((mark) => [...mark].length > 1);
    const grid = element("div", `grid${isLoose ? " loose" : ""}${hasCards ? " cards" : ""}${rows.length === 1 && isLoose ? " single" : ""}`, ...cells);
    grid.style.setProperty("--columns", Math.max(1, ...rows.map((row) => row.length)));
    grid.style.setProperty("--widest", widest);
    grid.style.setProperty("--rows", Math.max(1, rows.length) * (drawings.length > 1 ? 2 : 1));
    const title = [book.parts === drawings.length && `part ${board}`, caption].filter(Boolean).join(": ");
    return element("figure", "", grid, title && element("figcaption", "", title));
  });
  byId("board").replaceChildren(...figures);
  return new Set(bySquare.values());
}

// A move that is on the board also gets a button if it is one of a few with a name, or to show a value in numbers.
function moveButtons(state, ways, onBoard, play) {
  return ways.flatMap((way) => {
    const isListed = !onBoard.has(way) || (ways.length <= FEW_MOVES && /^[a-z]+( \d+)?$/i.test(way.label));
    if (!isListed && !["best", "worse"].includes(way.grade)) return [];
    const isDrawn = way.drawing && !onBoard.has(way);
    const label = element("span", isDrawn ? "label drawing" : "label", isDrawn ? way.drawing : labelOf(way));
    const worth = element("span", "worth", `${SIGNS[way.grade]} ${way.grade === "best" ? "best: " : ""}${way.outlook}`);
    const control = moveControl(state, way, "move", play, label, worth);
    control.classList.toggle("hint-only", !isListed);
    return [control];
  });
}

function dieElement(face) {
  const pips = Array.from({ length: 9 }, (_, at) => element("span", PIPS[face].includes(at) ? "pip" : ""));
  return element("span", "die", ...pips);
}

function lineElement({ kind, who, head, text, dice, isLate }) {
  const name = who === null ? "" : nameOf(who);
  let words = text;
  if (kind === "move") words = `${capital(name)} ${isLate && head === "play" ? "played" : head + (name === "you" ? "" : "s")} ${text}.`;
  if (kind === "outcome") words = `${head}${isLate ? " was" : ":"} ${text}`;
  const whose = kind === "outcome" && name && element("span", "whose", `${name === "you" ? "Your" : `${capital(name)}'s`} `);
  const side = who === null || book.players === 1 ? "" : ` side${who % 4}`;
  return element("li", `${kind}${side}`, element("span", "", whose, words), ...dice.map(dieElement));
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
  byId("dice").replaceChildren(...(hand?.text.split(", ") ?? thrown?.dice ?? []).map(dieElement));
}
