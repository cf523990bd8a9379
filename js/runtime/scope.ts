/** Tracks the arrays that are made inside `scope`. */

import type { Descriptor } from './descriptor.js';
import { everSpilled } from './spill.js';

/** A scope keeps its spilled arrays from the collector, so it remembers them only up to these limits. */
const MOST_SPILLED_BYTES = 2 ** 27;
const MOST_SPILLED_ARRAYS = 2 ** 16;
const LEAST_REVIEW = 1024;

export let currentScope: Scope | undefined;

export class Scope {
  isClosed = false;
  readonly #outer = currentScope;
  #members: Descriptor[] = [];
  #reviewAtCount = LEAST_REVIEW;
  #reviewAtSpilled = everSpilled + MOST_SPILLED_BYTES;

  /** Becomes the current scope. */
  constructor() {
    currentScope = this;
  }

  add(array: Descriptor): void {
    array.scope = this;
    if (this.#members.push(array) > this.#reviewAtCount || everSpilled > this.#reviewAtSpilled) this.#review();
  }

  /** Drops the arrays that have gone, and spilled ones past the limits. Those find out later that they are disposed. */
  #review(): void {
    let [bytes, count] = [0, 0];
    this.#members = this.#members.filter(({ scope, cell }) => {
      if (scope !== this || cell.address !== 0) return scope === this;
      bytes += cell.bytes;
      return bytes <= MOST_SPILLED_BYTES && ++count <= MOST_SPILLED_ARRAYS;
    });
    this.#reviewAtCount = 2 * this.#members.length + LEAST_REVIEW;
    this.#reviewAtSpilled = everSpilled + MOST_SPILLED_BYTES / 4;
  }

  /** Hands `array` to the enclosing scope, if it is this one's. */
  passOn(array: Descriptor): void {
    if (array.scope !== this) return;
    array.scope = undefined;
    this.#outer?.add(array);
  }

  /** Disposes its arrays, and makes the enclosing scope the current one. */
  close(): void {
    currentScope = this.#outer;
    this.isClosed = true;
    for (const array of this.#members) if (array.scope === this) array.dispose();
    this.#members = [];
  }
}
