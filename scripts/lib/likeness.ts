/** Orders pieces of code so that each has many of its phrases close by. */

import { append } from './ranges.ts';

/** The bytes in a phrase, and in the code whose phrases count as recent. */
const [PHRASE, WINDOW] = [6, 32_768];
/** Below 1, this favours long pieces, which have more to gain. */
const LENGTH_EXPONENT = 0.8;
/** A piece is moved in steps of this many bytes, and gains from phrases up to so many steps away, the more the nearer. */
const [STEP, REACH] = [1024, 24];
/** A phrase that more pieces have is near at hand everywhere. */
const MOST_USERS = 100;
const ROUNDS = 4;

interface Piece {
  number: number;
  bytes: number;
  /** For each of its phrases, all the pieces that have it. */
  phrases: Piece[][];
}

function piecesOf(bodies: Buffer[]): Piece[] {
  const users = new Map<number, Piece[]>();
  return bodies.map((body, number) => {
    const piece: Piece = { number, bytes: body.length, phrases: [] };
    const starts = Array.from({ length: Math.max(body.length - PHRASE + 1, 0) }, (_, start) => start);
    for (const phrase of new Set(starts.map((start) => body.readUIntLE(start, PHRASE)))) {
      append(users, phrase, piece);
      piece.phrases.push(users.get(phrase) ?? []);
    }
    return piece;
  });
}

/** Takes next, each time, the piece that has the greatest share of its phrases in the recent ones. Rare ones count more. */
function chained(pieces: Piece[]): Piece[] {
  const [recent, shared] = [new Map<Piece[], number>(), new Float64Array(pieces.length)];
  const count = (piece: Piece, change: 1 | -1) => {
    for (const users of piece.phrases) {
      const before = recent.get(users) ?? 0;
      recent.set(users, before + change);
      if (before === 0 || before + change === 0)
        for (const other of users) shared[other.number] += change / Math.sqrt(users.length);
    }
  };
  const [order, left]: [Piece[], Set<Piece>] = [[], new Set(pieces)];
  const share = ({ number, phrases }: Piece) => shared[number] / (phrases.length + 1) ** LENGTH_EXPONENT;
  for (let oldest = 0, bytes = 0; left.size > 0; ) {
    const next = [...left].reduce((best, piece) => (share(piece) > share(best) ? piece : best));
    left.delete(next);
    order.push(next);
    count(next, 1);
    for (bytes += next.bytes; bytes > WINDOW && oldest < order.length - 1; oldest++) {
      bytes -= order[oldest].bytes;
      count(order[oldest], -1);
    }
  }
  return order;
}

/** What `piece` would gain at each step, from the nearest other piece that has each of its phrases. */
function gainsOf(piece: Piece, stepOf: Int32Array, steps: number): Float64Array {
  const gains = new Float64Array(steps);
  const room = new Int32Array(MOST_USERS);
  for (const users of piece.phrases) {
    if (users.length === 1 || users.length > MOST_USERS) continue;
    let count = 0;
    for (const user of users) if (user !== piece) room[count++] = stepOf[user.number];
    const places = room.subarray(0, count).sort();
    for (let index = 0, step = 0; index < count; index++) {
      const place = places[index];
      const last = Math.min(place + REACH, steps - 1, index + 1 < count ? (place + places[index + 1]) >> 1 : steps);
      for (step = Math.max(step, place - REACH); step <= last; step++) {
        gains[step] += 1 - Math.abs(step - place) / REACH;
      }
    }
  }
  return gains;
}

/** Moves `piece` to where it gains clearly more than where it stands. The chain leaves some far from their like. */
function settle(order: Piece[], piece: Piece): void {
  const stepOf = new Int32Array(order.length);
  let bytes = 0;
  for (const other of order) {
    stepOf[other.number] = (bytes + (other === piece ? 0 : other.bytes / 2)) / STEP;
    if (other !== piece) bytes += other.bytes;
  }
  const gains = gainsOf(piece, stepOf, Math.floor(bytes / STEP) + 1);
  const best = gains.indexOf(Math.max(...gains));
  if (gains[best] <= 1.03 * gains[stepOf[piece.number]] + piece.bytes / 100) return;
  order.splice(order.indexOf(piece), 1);
  order.splice(order.findLastIndex(({ number }) => stepOf[number] < best) + 1, 0, piece);
}

/** The numbers of `bodies`, in such an order. */
export function likeWithLike(bodies: Buffer[]): number[] {
  const order = chained(piecesOf(bodies));
  for (let round = 0; round < ROUNDS; round++) {
    for (const piece of [...order]) settle(order, piece);
  }
  return order.map(({ number }) => number);
}
