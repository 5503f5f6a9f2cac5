// The pace of play, and what the page says of it.

const QUIET_STEPS = 200; // with no move of the person's, before the page waits for them
const PACED_EVENTS = 30; // in a row; the rest of a long run is played at once
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 650;
const THROWS = { roll: "Roll", dice: "Roll", flip: "Flip", flips: "Throw" };

let state;
let made = []; // the person's moves, each with the state before it. A throw that opens the game is one, with no way
let abandoned = null; // the game that New game replaced, which Undo brings back until the person begins the new one
let seen = new Set(); // the lines from before the person last did something
let earlier = []; // the person's result and payoff in each game before this one
let timer;

// ---- Playing

const finishedGames = () => (state?.ending ? [...earlier, { result: state.ending.results[you], payoff: state.totals.payoffs[you] }] : earlier);
const madeMoves = () => made.filter(({ way }) => way);

function restart(seat = you) {
  if (made.length) abandoned = { state, made, you, earlier };
  [you, earlier] = [seat, seat === you ? finishedGames() : []];
  [state, made] = [firstState(), []];
}

// The person throws their own dice, unless they have just asked to.
const isYourThrow = ({ point }) =>
  !isWatching && point.startsStep && point.player === you && !point.secrets && point.verb in THROWS;

// Let chance and the others play, for at most this many steps. A secret event takes no time, which would tell of it.
function run(steps, isAsked, paced = PACED_EVENTS) {
  clearTimeout(timer);
  const goesOn = () => !isStopped(state) && steps > 0 && !isYours(state.point) && (isAsked || !isYourThrow(state));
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

// The person presses a button that is no move: a throw, or going on.
function goAhead(steps) {
  [seen, abandoned] = [new Set(state.log), null];
  if (!made.length && !isWatching) made = [{ before: state, way: null }];
  const isAsked = !state.goOn;
  state = state.goOn?.() ?? state;
  run(steps, isAsked);
}

function play(way) {
  [seen, abandoned] = [new Set(state.log), null];
  const { point } = state;
  made = [...made, { before: state, way }];
  state = after(state, way);
  const isSameTurn = state.point.player === point.player && point.chooser === point.player;
  const waits = state.point.chooser !== null || !isSameTurn;
  if (!PAUSE_MS || isStopped(state) || point.secrets || isYours(state.point) || !waits) return run(QUIET_STEPS, isSameTurn);
  timer = setTimeout(run, PAUSE_MS, QUIET_STEPS, isSameTurn);
  show(true);
}

function undo() {
  const last = made.at(-1);
  if (last) [state, made] = [redrawn(last.before), made.slice(0, -1)];
  else [{ state, made, you, earlier }, abandoned] = [abandoned, null];
  seen = new Set();
  run(last ? 0 : QUIET_STEPS, false);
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
  return madeMoves().flatMap(({ before, way }, number) => {
    const { ways, lots } = before.point;
    const best = [ways[lots[0][0]], ...ways].find((each) => each.isBest);
    if (way.isBest || way.grade === best.grade) return [];
    const told = (each) => `${spoken(before, each)} (${each.outlook})`;
    return [`Move ${number + 1}: ${told(way)}. Better was ${told(best)}.`];
  });
}

function button(label, action) {
  const control = element("button", "go", element("span", "label", label));
  control.addEventListener("click", action);
  return Object.assign(control, { type: "button" });
}

// The sentence above the buttons, and the buttons that are no moves.
function offer(isBusy, isOnBoard) {
  const { point, ending } = state;
  if (ending) return [verdict(ending), [button("Play again", () => newGame())]];
  const go = (label, steps) => button(label, () => goAhead(steps));
  if (state.goOn) return ["That round is over.", [go("Go on", QUIET_STEPS)]];
  if (isBusy) return [point.chooser !== null && !point.secrets && point.chooser !== you ? `${capital(nameOf(point.chooser))} is to move…` : "…", []];
  const question = point.name ? `: which ${point.name}?` : isOnBoard ? ": pick on the board." : ".";
  if (isYours(point)) return [`Your move${question}`, []];
  if (isWatching) return ["Chance alone plays this game.", [go(THROWS[point.verb] === "Roll" ? "Roll" : "Next step", 1), go("Play on", QUIET_STEPS)]];
  if (isYourThrow(state)) return ["Your turn.", [go(THROWS[point.verb], QUIET_STEPS)]];
  if (!state.hasBegun) return ["Ready?", [go("Start", QUIET_STEPS)]];
  return [`${QUIET_STEPS} steps went by with no move of yours.`, [go("Next step", 1), go("Play on", QUIET_STEPS)]];
}

// What best play was worth at the person's first move, where that is no win.
function prospect() {
  const grades = madeMoves()[0].before.point.ways.map((way) => way.grade);
  if (state.ending.results[you] === "win" || !grades.every((grade) => grade === "loses" || grade === "draws")) return "";
  const cannot = book.players > 1 ? "This seat cannot win against best play" : "This game cannot be won";
  if (grades.includes("draws")) return `${cannot}: a draw is the best that it can get.`;
  return `${cannot}: every first move loses.${book.seats.length > 1 ? " Try another seat." : ""}`;
}

function showReview() {
  const moves = madeMoves().length;
  if (!state.ending || !moves) return byId("review").replaceChildren();
  const [found, limit] = [mistakes(), prospect()];
  const summary = `You made ${found.length ? counted(found.length, "mistake") : "no mistakes"} in ${counted(moves, "move")}.`;
  const list = element("ul", "", ...found.map((text) => element("li", "", text)));
  const praise = limit && state.ending.results[you] === "lose" ? "" : summary;
  const review = found.length ? element("details", "", element("summary", "", summary), list) : praise;
  byId("review").replaceChildren(...[limit && element("p", "", limit), review].filter(Boolean));
}

// The results or the total payoff of all the games that were played from this seat.
function showRecord() {
  const games = finishedGames();
  const parts = Object.entries({ win: "won", draw: "drawn", lose: "lost" }).flatMap(([result, word]) => {
    const count = games.filter((each) => each.result === result).length;
    return count ? [`${count} ${word}`] : [];
  });
  const total = games.reduce((sum, { payoff }) => sum + payoff, 0);
  if (book.pays) parts.push(`a total of ${signed(total)} in ${counted(games.length, "game")}`);
  byId("record").textContent = earlier.length && parts.length ? `So far: ${parts.join(", ")}` : "";
}

function show(isBusy) {
  const ways = !isBusy && isYourMove(state) ? state.point.ways : [];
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
  byId("key").textContent = keyTo(ways);
  byId("undo").setAttribute("aria-disabled", !made.length && !abandoned);
  for (const [at, control] of [...byId("seats").children].entries()) control.setAttribute("aria-pressed", book.seats[at] === you);
  showReview();
  showRecord();
  showLog(state, state.log.filter((line) => !seen.has(line)));
  // What comes and goes keeps the most room that it has needed, so that the buttons under it keep still.
  for (const part of ["things", "latest"].map(byId)) part.style.minHeight = `${part.offsetHeight}px`;
  // While the computer plays, nothing below slides up under a finger.
  stage.style.minHeight = isBusy || isStopped(state) ? `${stage.dataset.height}px` : "";
  stage.dataset.height = stage.offsetHeight;
  restoreFocus();
}
