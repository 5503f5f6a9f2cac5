// Draws the boards of a state, and the moves on them and under them. A square is known as [board, row, column].

const SIGNS = { wins: "▲", best: "▲", draws: "●", loses: "▼", worse: "▼" };
const MEANINGS = { wins: "wins", best: "a best move", draws: "draws", loses: "loses", worse: "a worse move" };
const SHAPES = { o: "counter", "#": "block", "|": "pin", "*": "star", "✓": "disc side2", "✗": "disc side1" };
const COUNT = /^\((\d+)(?: (.+))?\)$/; // a mark such as "(2 home)", which stands beside the squares
const DIRECTIONS = [[0, 1], [1, 0], [1, 1], [1, -1]];
const FEW_MOVES = 6;
const MOST_PREVIEWED = 40; // moves that have squares already
const SHORTEST_LINE = 3;

const isEmpty = (mark) => !mark || [".", " ", "_", "-", "·"].includes(mark);
const isPiece = (mark) => !isEmpty(mark) && mark !== "*" && !COUNT.test(mark);
const ownerOf = (mark) => Object.keys(book.marks).find((player) => book.marks[player] === mark);
const inOrder = (state) => state.order.map((at) => state.scene.drawings[at]);
const spoken = (state, way) => `${/^\d+$/.test(way.label) ? state.point.name : ""} ${labelOf(way)}`.trim();

function markElement(mark) {
  const [, count, what] = COUNT.exec(mark) ?? [];
  if (count) return element("span", "count", count, what && element("small", "", what));
  const owner = ownerOf(mark);
  const kind = (owner ? null : SHAPES[mark]) ?? (/^\d$/.test(mark) && !owner ? "digit" : [...mark].length === 1 ? "disc" : "card");
  return element("span", `mark ${kind}${owner ? ` side${owner % 4}` : ""}`, mark === "*" ? "★" : mark);
}

// The squares in which two lists of drawings differ, each with the mark that it `was` and its new `mark`.
function changes(old, now) {
  if (old.length !== now.length) return [];
  return now.flatMap(({ rows }, board) =>
    old[board].rows.flatMap((marks, row) =>
      marks.flatMap((was, column) => {
        const mark = rows[row]?.[column];
        return was === mark || (isEmpty(was) && isEmpty(mark)) ? [] : [{ square: [board, row, column], was, mark }];
      }),
    ),
  );
}

// What a move would do to the boards. A secret step is not looked into.
function preview(state, way) {
  if (state.point.secrets) return [];
  return changes(inOrder(state), inOrder(withScene(state, way.lastScene ?? way.next().scene)));
}

// Where a move puts its one piece, or else the one count that it raises; and the one square that the piece leaves.
function landingAndOrigin(changed) {
  if (changed.length === 1) return changed;
  const only = (some) => (some.length === 1 ? some : []);
  const count = (mark) => Number(COUNT.exec(mark ?? "")?.[1]);
  const marked = changed.filter(({ mark }) => isPiece(mark));
  const landing = only(marked.length ? marked : changed.filter(({ was, mark }) => count(mark) > count(was)));
  return landing.length ? [...landing, ...only(changed.filter(({ was, mark }) => isPiece(was) && !isPiece(mark)))] : [];
}

// The way of each square: those that the rules name, and each landing or origin that belongs to one move alone.
function waysBySquare(state, ways) {
  const named = ways.flatMap((way) => way.squares.map(([board, ...rest]) => [[state.order.indexOf(board), ...rest].join(), way]));
  if ((named.length && ways.length > MOST_PREVIEWED) || !inOrder(state).some(({ rows }) => rows.length)) return new Map(named);
  const found = ways.flatMap((way) => landingAndOrigin(preview(state, way)).map(({ square }) => [square.join(), way]));
  return new Map([...found.filter(([square]) => found.filter(([other]) => other === square).length === 1), ...named]);
}

// The longest straight runs of one mark on a board, each as a list of [row, column].
function longestRuns(rows, mark) {
  const runFrom = (row, column, [down, across]) =>
    rows[row]?.[column] === mark ? [[row, column], ...runFrom(row + down, column + across, [down, across])] : [];
  const runs = rows.flatMap((marks, row) => marks.flatMap((_, column) => DIRECTIONS.map((each) => runFrom(row, column, each))));
  const length = runs.reduce((most, run) => Math.max(most, run.length), 0);
  return runs.filter((run) => run.length === length);
}

// The squares of the line that has decided the game. The page knows no rules, so it takes for one a run of equal marks
// that the last move made by adding a mark, and that is longer than any run of that mark before it.
function winningLine(state) {
  const [last, ...others] = state.ending?.results.includes("win") ? changes(state.before, inOrder(state)) : [];
  if (!last || others.length || isPiece(last.was) || !isPiece(last.mark)) return [];
  const [board] = last.square;
  const [old, runs] = [state.before, inOrder(state)].map((drawings) => longestRuns(drawings[board].rows, last.mark));
  const isNew = runs[0].length >= SHORTEST_LINE && runs[0].length > old[0].length;
  return isNew ? runs.flat().map((place) => [board, ...place].join()) : [];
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

// The numbers of a board's rows and columns, counted from 1.
function axisElements(rows, columns) {
  const numbered = (count, className, area) =>
    Array.from({ length: count > 1 ? count : 0 }, (_, at) => {
      const label = element("span", `axis ${className}`, String(at + 1));
      label.style.gridArea = `${area(at + 1)} / span 1 / span 1`;
      return Object.assign(label, { ariaHidden: "true" });
    });
  return [...numbered(columns, "above", (at) => `1 / ${at}`), ...numbered(rows, "beside", (at) => `${at} / 1`)];
}

// Draws the boards, and returns the ways that can be clicked on them.
function showBoards(state, ways, play) {
  const bySquare = waysBySquare(state, ways);
  const drawings = inOrder(state);
  const widest = Math.max(1, ...[...state.first, ...drawings].map(({ rows }) => rows[0]?.length ?? 0));
  const fresh = new Map(changes(state.before, drawings).map((change) => [change.square.join(), change]));
  const line = winningLine(state);

  function cellElement(mark, board, row, column) {
    const square = [board, row, column].join();
    const [way, change] = [bySquare.get(square), fresh.get(square)];
    const looks = { gap: !mark.trim(), aside: COUNT.test(mark), fresh: change, line: line.includes(square) };
    looks.captured = change && ownerOf(change.was) && ownerOf(mark);
    const className = ["cell", ...Object.keys(looks).filter((look) => looks[look])].join(" ");
    const piece = !isEmpty(mark) && markElement(mark);
    const sign = way && element("span", "worth sign", SIGNS[way.grade]);
    const cell = way ? moveControl(state, way, className, play, piece, sign) : element("div", className, piece);
    if (way) cell.setAttribute("aria-label", spoken(state, way));
    if (!column) cell.style.gridColumnStart = 1;
    return Object.assign(cell, { id: `square-${board}-${row}-${column}` });
  }

  const figures = drawings.map(({ text, rows, caption }, board) => {
    if (text !== undefined) return element("pre", text.includes("\n") ? "" : "line", text);
    const marks = rows.flat().filter((mark) => !COUNT.test(mark));
    const columns = Math.max(1, ...rows.map((row) => row.length));
    const isLoose = marks.every((mark) => ["o", "|", " "].includes(mark));
    const hasCards = (marks.length === 1 && !isLoose && caption && drawings.length === 1) || marks.some((mark) => [...mark].length > 1);
    const look = hasCards ? "cards" : !isLoose ? "numbered" : rows.length === 1 ? "loose single" : "loose";
    const cells = rows.flatMap((own, row) => own.map((mark, column) => cellElement(mark, board, row, column)));
    const grid = element("div", `grid ${look}`, ...cells, ...(look === "numbered" ? axisElements(rows.length, columns) : []));
    grid.style.setProperty("--columns", columns);
    grid.style.setProperty("--widest", widest);
    grid.style.setProperty("--rows", Math.max(1, rows.length) * (drawings.length > 1 ? 2 : 1));
    const title = [book.parts.length === drawings.length && book.parts[board], caption].filter(Boolean).join(": ");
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

// What the signs on these moves mean.
function keyTo(ways) {
  const grades = Object.keys(SIGNS).filter((grade) => ways.some((way) => way.grade === grade));
  return grades.map((grade) => `${SIGNS[grade]} ${MEANINGS[grade]}`).join("   ");
}
