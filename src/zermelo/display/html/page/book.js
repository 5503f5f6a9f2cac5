// Unpacks the records that packing.py and records.py wrote.

const [WITHIN, ONWARD, OVER, ONWARD_AFTER_SCENE] = [0, 1, 2, 3];
const KEPT_BLOCKS = 24;

const book = JSON.parse(document.getElementById("book").textContent);
const templates = [];
const blockTexts = [];
const blocks = new Map();

async function openBook() {
  const bytes = Uint8Array.from(atob(book.records), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const lines = (await new Response(stream).text()).split("\n");
  for (let at = 0; at + 1 < lines.length; at += 2) {
    for (const template of JSON.parse(lines[at])) templates.push(template);
    blockTexts.push(lines[at + 1]);
  }
}

// Runs of differences, as columns of this height, one after another.
function columnsOf([changes, counts], height) {
  const numbers = [];
  changes.forEach((change, run) => {
    for (let left = counts[run]; left > 0; left--) numbers.push(change + (numbers.length % height ? numbers.at(-1) : 0));
  });
  return numbers;
}

function blockAt(number) {
  if (!blocks.has(number)) {
    if (blocks.size >= KEPT_BLOCKS) blocks.delete(blocks.keys().next().value);
    const [runs, groups] = JSON.parse(blockTexts[number]);
    blocks.set(number, { lengths: columnsOf(runs, Infinity), groups, unpacked: {} });
  }
  return blocks.get(number);
}

function recordAt(number) {
  const { lengths, groups, unpacked } = blockAt(Math.floor(number / book.block));
  const at = number % book.block;
  const count = (end) => lengths.slice(0, end).filter((length) => length === lengths[at]).length;
  const [row, height] = [count(at), count(Infinity)];
  const columns = (unpacked[lengths[at]] ??= columnsOf(groups[lengths[at]], height));
  return Array.from({ length: lengths[at] }, (_, column) => columns[column * height + row]);
}

// The point that a record begins with, whose seats are counted from the player `base`.
function pointAt(number, base) {
  const record = recordAt(number).reverse();
  const next = () => record.pop();
  const playerOf = (seat) => (seat === null ? null : (seat + base) % book.players);
  const bySeat = (list) => list.map((_, player) => list[(player - base + book.players) % book.players]);
  const linesOf = (lines) => lines.map(([kind, who, head, text, dice]) => ({ kind, who: playerOf(who), head, text, dice }));

  function piece() {
    const filled = templates[next()].replace(/\x01(\d)/g, (_, decimals) => {
      const digits = String(next()).padStart(Number(decimals) + 1, "0");
      return decimals === "0" ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
    });
    return JSON.parse(filled);
  }

  function scene() {
    const scenes = Array.from({ length: next() }, () => {
      const [count, ...rest] = piece();
      return [Array.from({ length: count }, piece), ...rest];
    });
    if (!scenes.length) return null;
    const [tiles, drawings, isStale] = scenes[base] ?? scenes[0];
    return {
      tiles: tiles.map(([owner, name, text]) => ({ owner: playerOf(owner), name, text })),
      drawings: drawings.map((each) =>
        typeof each === "string" ? { text: each, rows: [] } : { rows: each[0].map((row) => [...row]), caption: each[1] },
      ),
      isStale,
    };
  }

  function way(isFree) {
    const [leads, label, chance, [lines, kept, reveals, isPrivate], done, settles, squares, drawing] = piece();
    const [grade, isBest, outlook] = isFree ? piece() : [];
    const [turn, counts, payoffs, results] = done ?? [];
    const effect = done && { counts, payoffs: bySeat(payoffs), results: bySeat(results) };
    const closingScene = leads === ONWARD_AFTER_SCENE ? scene() : null;
    const place = leads === ONWARD || closingScene ? [next(), playerOf(turn ?? 0)] : null;
    const within = leads === WITHIN ? point() : null;
    return {
      ...{ label, chance: Number(chance), effect, settles, drawing, grade, isBest, outlook },
      squares: squares.filter((each) => (each[3] ?? base) === base).map((each) => each.slice(0, 3)),
      ...{ lines: linesOf(lines), kept: linesOf(kept), reveals, isPrivate },
      closingScene,
      lastScene: leads === OVER ? scene() : null,
      next: () => within ?? pointAt(...place),
    };
  }

  function point() {
    const [player, chooser, count, lots, name, verb, opening, startsStep, secrets] = piece();
    return {
      ...{ player: playerOf(player), chooser: playerOf(chooser), lots, name, verb, startsStep },
      opening: linesOf(opening),
      scene: scene(),
      secrets: secrets && { sight: secrets[0], known: linesOf(secrets[1]), alike: book.alike[secrets[2]], scene: scene() },
      ways: Array.from({ length: count }, () => way(lots.length > 0)),
    };
  }

  return point();
}
