/**
 * Gives each local the number that its like has in the code just before, so that gzip finds longer repeats. Only the
 * order of declarations changes, among those of one type.
 */

/** How many instructions on either side of a use make its context, and how much a match of so many counts. */
const CONTEXTS = [
  { radius: 1, weight: 1 },
  { radius: 2, weight: 1 },
  { radius: 4, weight: 2 },
  { radius: 10, weight: 4 },
];
/** About the instructions in gzip's 32 KB. */
const WINDOW = 14_000;
const MOST_MATCHES = 16;

/** A function's first line, the declarations of its locals, and the rest. */
const FUNCTION = /^( \(func .*\n)((?: {2}\(local .*\n)*)((?: {2}.*\n)*)/gm;
const DECLARATION = /\((?:param|local) (\S+) (\w+)\)/g;

interface Variable {
  name: string;
  type: string;
}

/** An instruction that names a parameter or a local. */
interface Use {
  name: string;
  /** Counts instructions from the start of the module. */
  at: number;
  /** A hash for each of the contexts. */
  contexts: number[];
}

const variablesIn = (text: string): Variable[] =>
  [...text.matchAll(DECLARATION)].map(([, name, type]) => ({ name, type }));

/** The instructions of a body that has a line for each, in the order of the binary: operands first. */
function instructionsOf(body: string): string[] {
  const [instructions, open]: string[][] = [[], []];
  for (const line of body.split('\n').map((line) => line.trim().replace(/\$(block|label)\d*/g, ''))) {
    if (line === ')') instructions.push(open.pop() ?? '');
    else if (line.split('(').length === line.split(')').length) instructions.push(line.slice(1, -1));
    else if (/^\((block|loop)/.test(line)) {
      instructions.push(line.slice(1));
      open.push('end');
    } else open.push(line.slice(1));
  }
  return instructions;
}

const mix = (hash: number, value: number): number => (Math.imul(hash ^ value, 0x9e3779b1) + (hash >>> 15)) | 0;

/** The numbers that locals have had, by their contexts. */
class History {
  readonly #numbers = new Map<number, { at: number; number: number }[]>();
  readonly #codes = new Map<string, number>();
  #clock = 0;

  /** Reads the next function. */
  usesIn(body: string, variables: Variable[]): Use[] {
    const types = new Map(variables.map(({ name, type }) => [name, type]));
    const names: (string | undefined)[] = [];
    const codes = instructionsOf(body).map((instruction) => {
      const [, access, name] = /^(local\.\w+) (\S+)/.exec(instruction) ?? [];
      const nameless = name ? access + types.get(name) : instruction;
      names.push(name);
      if (!this.#codes.has(nameless)) this.#codes.set(nameless, this.#codes.size + 1);
      return this.#codes.get(nameless) ?? 0;
    });
    const start = this.#clock;
    this.#clock += codes.length;
    const around = (place: number, radius: number) =>
      codes.slice(Math.max(place - radius, 0), place + radius + 1).reduce(mix, radius);
    return names.flatMap((name, place) =>
      name ? { name, at: start + place, contexts: CONTEXTS.map(({ radius }) => around(place, radius)) } : [],
    );
  }

  /** The numbers that the earlier likes of `uses` suggest for their variables, the best first. */
  suggestions(uses: Use[]): [name: string, number: number][] {
    const votes = new Map<string, number>();
    for (const { name, at, contexts } of uses) {
      contexts.forEach((context, kind) => {
        const earlier = this.#numbers.get(context)?.slice(-MOST_MATCHES) ?? [];
        const matches = earlier.filter((match) => at - match.at < WINDOW);
        for (const key of matches.map(({ number }) => `${name} ${number}`)) {
          votes.set(key, (votes.get(key) ?? 0) + CONTEXTS[kind].weight / matches.length);
        }
      });
    }
    const ranked = [...votes].sort(([, a], [, b]) => b - a).map(([key]) => key.split(' '));
    return ranked.map(([name, number]) => [name, Number(number)]);
  }

  record(uses: Use[], variables: Variable[]): void {
    const numbers = new Map(variables.map(({ name }, number) => [name, number]));
    for (const { name, at, contexts } of uses) {
      for (const context of contexts) {
        if (!this.#numbers.has(context)) this.#numbers.set(context, []);
        this.#numbers.get(context)?.push({ at, number: numbers.get(name) ?? 0 });
      }
    }
  }
}

/** The `variables` in their new order. The first of them are `parameters`, which keep their places. */
function rearranged(variables: Variable[], parameters: number, wishes: [string, number][]): Variable[] {
  const places = variables.map((variable, number) => (number < parameters ? variable : undefined));
  const waiting = new Map(variables.slice(parameters).map((variable) => [variable.name, variable]));
  const offer = (name: string, number: number) => {
    const variable = waiting.get(name);
    if (!variable || places[number] || variables[number]?.type !== variable.type) return;
    places[number] = variable;
    waiting.delete(name);
  };
  for (const [name, number] of wishes) offer(name, number);
  for (const name of waiting.keys()) for (const number of places.keys()) offer(name, number);
  return places as Variable[];
}

/** Takes and gives the text that binaryen's `wasm-dis` writes. */
export function withMatchingLocals(text: string): string {
  const history = new History();
  return text.replace(FUNCTION, (_, head: string, declarations: string, body: string) => {
    const [parameters, variables] = [variablesIn(head).length, variablesIn(head + declarations)];
    const uses = history.usesIn(body, variables);
    const used = new Set(uses.map(({ name }) => name));
    const asTheyAre = variables.map(({ name }, number): [string, number] => [name, number]);
    const wishes = [...history.suggestions(uses), ...asTheyAre.filter(([name]) => used.has(name))];
    const ordered = rearranged(variables, parameters, wishes);
    history.record(uses, ordered);
    const locals = ordered.slice(parameters).map(({ name, type }) => `  (local ${name} ${type})\n`);
    return head + locals.join('') + body;
  });
}
