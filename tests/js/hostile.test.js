// Throws seeded hostile calls at everything that the package exports. In Node, NDLANE_HOSTILE_CALLS and
// NDLANE_HOSTILE_SEED make a longer or another run.

import * as nd from 'ndlane';
import { assert, test } from './harness.js';
import { CallbackError, isArray, Recipes } from './hostile/values.js';

const environment = globalThis.process?.env ?? {};
const CALLS = Number(environment.NDLANE_HOSTILE_CALLS ?? 20_000);
const SEED = Number(environment.NDLANE_HOSTILE_SEED ?? 1);
/** Classes, and what reaches files, the network or the state of the pool. Each has tests of its own. */
const LEFT_OUT = ['NDArray', 'NdError', 'constructor', 'init', 'setThreads', 'load', 'save'];

function* functionsOf(holder, prefix, receiverOf) {
  for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    const fn = value ?? (receiverOf ? get : holder[name]);
    if (LEFT_OUT.includes(name)) continue;
    if (typeof fn === 'function') yield { name: prefix + name, fn, receiverOf, accepted: [], keys: [] };
    else if (typeof fn === 'object') yield* functionsOf(fn, `${name}.`);
  }
}

function targets(recipes) {
  const generator = nd.random.defaultRng(1);
  return [
    ...functionsOf(nd, ''),
    ...functionsOf(nd.NDArray.prototype, 'NDArray.', () => recipes.array()),
    ...functionsOf(generator, 'Generator.'),
    ...functionsOf({ fused: nd.fuse((x, y) => nd.add(x, y).relu()) }, ''),
  ];
}

/** New arguments, or those of a call that was accepted with one changed, so that calls get past the first check. */
function planCall({ accepted, keys, receiverOf }, recipes) {
  const argument = () => (keys.length > 0 && recipes.below(2) ? recipes.options(keys) : recipes.any());
  if (accepted.length === 0 || recipes.below(4) === 0) {
    const first = !receiverOf && recipes.below(2) ? [recipes.array()] : [];
    return [receiverOf?.(), ...first, ...Array.from({ length: recipes.below(4) }, recipes.any, recipes)];
  }
  const plan = [...recipes.pick(accepted)];
  const place = recipes.below(plan.length + 1);
  plan[place] = place === 0 ? receiverOf?.() : argument();
  return plan;
}

const bytesOf = (array) => (isArray(array) && array.writable && !array.disposed ? array.tobytes() : undefined);

function attempt(target, plan) {
  const values = [];
  for (const make of plan) values.push(make?.(values));
  const [receiver, ...args] = values;
  const outputs = values.flatMap((value) => [value, value?.out]);
  const before = outputs.map(bytesOf);
  try {
    target.fn.apply(receiver, args);
    target.accepted.push(plan);
  } catch (error) {
    if (error instanceof CallbackError) return;
    assert.ok(error instanceof nd.NdError && error.code !== 'internal', `${target.name} threw ${error.stack}`);
    assert.doesNotMatch(error.message, /^ndlane: /, `${target.name} has no name on "${error.message}"`);
    target.keys = /options such as \{ (.*?) \}/.exec(error.message)?.[1].split(', ') ?? target.keys;
    if (!args.some((arg) => typeof arg === 'function')) {
      assert.deepEqual(outputs.map(bytesOf), before, `${target.name} wrote before "${error.message}"`);
    }
  }
}

test(`${CALLS} hostile calls each give a result or an NdError, and harm nothing`, () => {
  const recipes = new Recipes(SEED);
  const all = targets(recipes);
  // The gaps between the bystanders are where the calls' own small arrays go.
  const row = Array.from({ length: 400 }, (_, index) => nd.full([index % 40], index, { dtype: 'int16' }));
  const bystanders = row.filter((array, index) => index % 3 === 0 || array.dispose());
  const snapshot = () => bystanders.map((array) => array.tobytes());
  const [original, { buffers }] = [snapshot(), nd.memory()];

  for (const target of all) {
    for (let tries = 0; tries < 1500 && target.accepted.length === 0; tries++) {
      const plan = [target.receiverOf && (() => nd.eye(3)), ...recipes.tame()];
      nd.scope(() => attempt(target, tries === 0 ? plan.slice(0, 1) : plan));
    }
  }
  for (let call = 0; call < CALLS; call++) {
    const target = all[call % all.length];
    nd.scope(() => attempt(target, planCall(target, recipes)));
  }

  assert.deepEqual(snapshot(), original);
  // Only what `keep` was called on is left.
  assert.ok(nd.memory().buffers - buffers <= all.find(({ name }) => name === 'NDArray.keep').accepted.length);
  const reached = all.filter(({ accepted }) => accepted.length > 0);
  assert.ok(reached.length > 0.95 * all.length, `only ${reached.length} of ${all.length} functions ever ran`);
});
