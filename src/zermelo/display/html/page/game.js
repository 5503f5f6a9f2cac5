// The state of play. It is replaced and never changed, so that an undo can go back to an old one.

const MOST_LOGGED = 300;

const isWatching = book.seats.length === 0;
let you = book.seats[0] ?? 0;

const isYours = (point) => point.lots.length > 0 && point.chooser === you;
// Play waits at the end of the game, and at the end of a round whose secrets are shown before the person goes on.
const isStopped = (state) => Boolean(state.ending || state.goOn);
const isYourMove = (state) => !isStopped(state) && isYours(state.point);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function drawn(items, chanceOf) {
  let left = items.length > 1 ? Math.random() : 0;
  return items.find((item) => (left -= chanceOf(item)) < 0) ?? items.at(-1);
}

// The items that are left once one is taken out for each of `others`.
function without(items, others) {
  const left = [...others];
  return items.filter((item) => {
    const at = left.findIndex((each) => same(each, item));
    return at < 0 || !left.splice(at, 1);
  });
}

function firstState() {
  const totals = { tallies: new Map(), payoffs: Array(book.players).fill(0) };
  // `shown` is the totals as they stood when there was last no secret. `kept` is the lines that wait for that,
  // and `drawn` the outcomes of this step, which the position does not show yet, with the moves between them.
  return arrived({ log: [], kept: [], known: [], drawn: [], totals, shown: totals, ending: null }, pointAt(...book.start), true);
}

function arrived(state, point, isSettled) {
  const earlier = point.startsStep ? [] : state.known;
  const secrets = isYours(point) ? point.secrets : null;
  const known = secrets?.known ?? earlier;
  const scene = secrets?.scene ?? (point.secrets && !isSettled ? null : point.scene);
  const log = [...state.log, ...point.opening, ...without(known, earlier)];
  return { ...withScene(state, scene), point, known, log: log.slice(-MOST_LOGGED) };
}

// Heaps come sorted, so each is put back where it was, and the new ones go in the gap.
function withScene(state, scene) {
  if (!scene) return state;
  const old = state.order?.map((at) => state.scene.drawings[at]) ?? [];
  let order = scene.drawings.map((_, at) => at);
  if (!book.parts.length && old.length) {
    const left = [...order];
    const places = old.map((drawing) => {
      const at = left.findIndex((each) => same(scene.drawings[each], drawing));
      return at < 0 ? null : left.splice(at, 1);
    });
    order = [...places.flatMap((place) => place ?? left.splice(0)), ...left];
  }
  const isSame = same(scene.drawings, state.scene?.drawings);
  return { ...state, scene, order, first: state.first ?? scene.drawings, before: isSame ? state.before : old };
}

function after(state, way) {
  const isOwn = (line) => line.kind === "move" && line.who === you;
  const lines = way.lines.filter((line) => !way.isPrivate || line.kind !== "move" || isOwn(line));
  const kept = [...state.kept, ...without(way.kept, state.known).filter((line) => !isOwn(line))];
  const tallies = new Map(state.totals.tallies);
  for (const [name, amount] of way.effect?.counts ?? []) tallies.set(name, (tallies.get(name) ?? 0) + amount);
  const totals = { tallies, payoffs: state.totals.payoffs.map((sum, player) => sum + (way.effect?.payoffs[player] ?? 0)) };
  const revealed = way.reveals ? kept.map((line) => ({ ...line, isLate: true })) : [];
  const log = [...state.log, ...lines.map((line) => bySquare(line, way)), ...revealed];
  if (way.reveals && way.effect && !way.lastScene && log.length > state.log.length) log.push({ ...log.pop(), endsRound: true });
  const onward = {
    ...state,
    hasBegun: true,
    log,
    kept: way.reveals ? [] : kept,
    drawn: way.effect ? [] : [...state.drawn, ...lines.filter((line) => line.kind === "move" || (line.kind === "outcome" && !line.dice.length))],
    totals,
    shown: way.settles ? totals : state.shown,
  };
  if (way.lastScene) return { ...withScene(onward, way.lastScene), ending: way.effect };
  const goOn = () => arrived(onward, way.next(), way.settles);
  return way.closingScene ? { ...withScene(onward, way.closingScene), drawn: [], goOn } : goOn();
}

// A move that is known by the board that it leaves is better told by its square.
function labelOf(way) {
  if (!way.drawing || way.squares.length !== 1) return way.label;
  const [[board, row, column]] = way.squares;
  return `row ${row + 1}, column ${column + 1}${book.parts[board] ? ` in ${book.parts[board]}` : ""}`;
}

function bySquare(line, way) {
  return line.kind === "move" && labelOf(way) !== way.label ? { ...line, head: "choose", text: labelOf(way) } : line;
}

// What chance or the computer does.
function chosen(state) {
  const { ways, lots } = state.point;
  return lots.length ? ways[drawn(lots, (lot) => lot[1])[0]] : drawn(ways, (way) => way.chance);
}

// What was seen since must tell nothing, so an undo draws the secret again from what the chooser knew.
function redrawn(state) {
  const alike = state.point.secrets?.alike;
  return alike ? { ...state, kept: [], point: pointAt(drawn(alike, (each) => each[1])[0], 0) } : state;
}
