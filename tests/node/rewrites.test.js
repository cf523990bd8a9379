// The build rewrites the text of the module. Each rewrite has to take effect, and keep what the code computes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import binaryen from 'binaryen';
import { withConstantsAsGlobals } from '../../scripts/lib/constants.ts';
import { withMatchingLocals } from '../../scripts/lib/locals.ts';
import { uniform } from '../../scripts/lib/uniform.ts';

/** The text of a module as binaryen writes it, and its exports. */
function assembled(source) {
  const module = binaryen.parseText(source);
  module.setFeatures(binaryen.Features.SIMD128 | binaryen.Features.MutableGlobals);
  assert.ok(module.validate());
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module.emitBinary()));
  return { text: module.emitText(), exports };
}

function rewritten(rewrite, fields) {
  const before = assembled(`(module ${fields})`);
  return { before, after: assembled(rewrite(before.text)) };
}

/** The numbers of the locals that the text of a function reads and writes, in turn. */
function numbersUsed(text) {
  const names = [...text.matchAll(/\((?:param|local) (\S+)/g)].map(([, name]) => name);
  return [...text.matchAll(/\(local\.\w+ ([^\s)]+)/g)].map(([, name]) => names.indexOf(name));
}

test('negated comparisons become their opposites', () => {
  for (const [type, whole] of Object.entries({ i32: Number, i64: BigInt })) {
    for (const name of ['eq', 'ne', 'lt_s', 'lt_u', 'le_s', 'le_u', 'gt_s', 'gt_u', 'ge_s', 'ge_u']) {
      const { before, after } = rewritten(
        uniform,
        `(func (export "run") (param ${type} ${type}) (result i32)
          (i32.eqz (${type}.${name} (local.get 0) (local.get 1))))`,
      );
      assert.doesNotMatch(after.text, /eqz/);
      const values = [-1, 0, 1].map(whole);
      const table = ({ exports }) => values.map((a) => values.map((b) => exports.run(a, b)));
      assert.deepEqual(table(after), table(before), `${type}.${name}`);
    }
  }
});

test('a negated comparison of floats stays, as NaN has no order', () => {
  const { after } = rewritten(
    uniform,
    '(func (export "run") (param f64) (result i32) (i32.eqz (f64.lt (local.get 0) (f64.const 0))))',
  );
  assert.deepEqual([-1, 1, Number.NaN].map(after.exports.run), [0, 1, 1]);
});

test('only a branch to a trap becomes one', () => {
  const { after } = rewritten(
    uniform,
    `(func (export "run") (param i32) (result i32)
      (block $fails
        (block $skips
          (br_if $fails (i32.eq (local.get 0) (i32.const 1)))
          (br_if $skips (i32.eq (local.get 0) (i32.const 2)))
          (return (i32.const 10)))
        (return (i32.const 20)))
      (unreachable))`,
  );
  assert.equal(after.text.match(/br_if/g).length, 1);
  assert.deepEqual([0, 2].map(after.exports.run), [10, 20]);
  assert.throws(() => after.exports.run(1), WebAssembly.RuntimeError);
});

test('a stack frame grows, unless the function ends it in a way that is not known', () => {
  const framed = (end) => `(global $top (mut i32) (i32.const 4096))
    (func (export "top") (result i32) (global.get $top))
    (func (export "run") (result i32) (local $frame i32)
      (global.set $top (local.tee $frame (i32.sub (global.get $top) (i32.const 48))))
      (global.set $top ${end})
      (local.get $frame))`;
  for (const [end, size] of [
    ['(i32.add (local.get $frame) (i32.const 48))', 320],
    ['(i32.sub (local.get $frame) (i32.const -48))', 48],
  ]) {
    const { exports } = rewritten(uniform, framed(end)).after;
    assert.deepEqual([4096 - exports.run(), exports.top()], [size, 4096]);
  }
});

test('locals keep their values when they are padded and renumbered', () => {
  const declared = (name, locals) => `(func (export "${name}") (param $x i32) (result i32) ${locals}
    (local.set $twice (i32.mul (local.get $x) (i32.const 2)))
    (local.set $next (i32.add (local.get $x) (i32.const 1)))
    (i32.sub (local.get $twice) (local.get $next)))`;
  const { after } = rewritten(
    (text) => withMatchingLocals(assembled(uniform(text)).text),
    declared('a', '(local $twice i32) (local $next i32)') + declared('b', '(local $next i32) (local $twice i32)'),
  );
  const [a, b] = after.text.split('(func $').slice(-2);
  assert.deepEqual(numbersUsed(b), numbersUsed(a));
  assert.deepEqual([after.exports.a(7), after.exports.b(7)], [6, 6]);
});

test('values that one local held in turn may go to different ones', () => {
  const product = (name, [first, second]) => `(func (export "${name}") (param $x i32) (result i32)
    (local $p i32) (local $q i32)
    (drop (i32.mul (local.tee ${first} (i32.clz (local.get $x))) (local.get ${first})))
    (i32.add (local.tee ${second} (i32.shl (local.get $x) (i32.const 1))) (i32.mul (local.get ${second}) (local.get $x))))`;
  const { before, after } = rewritten(withMatchingLocals, product('a', ['$p', '$q']) + product('b', ['$p', '$p']));
  const numbers = ({ text }) => text.split('(func $').slice(-2).map(numbersUsed);
  assert.notDeepEqual(...numbers(before));
  assert.deepEqual(...numbers(after));
  assert.deepEqual([after.exports.a(3), after.exports.b(3)], [24, 24]);
});

/** A function of branches and loops over a few locals, some of which it reads before it writes them. */
function tangled(name, below) {
  const local = () => `$v${below(7)}`;
  const value = (depth) =>
    [
      () => `(local.get ${local()})`,
      () => `(i32.const ${below(100)})`,
      () => `(local.tee ${local()} ${value(depth - 1)})`,
      () => `(i32.${['add', 'sub', 'xor', 'rotl'][below(4)]} ${value(depth - 1)} ${value(depth - 1)})`,
      () => `(if (result i32) ${condition()} (then ${value(depth - 1)}) (else ${value(depth - 1)}))`,
    ][below(depth > 0 ? 5 : 2)]();
  const condition = () => `(i32.and (local.get ${local()}) (i32.const ${1 << below(3)}))`;
  // Each round of a loop takes some fuel, so that it ends.
  const spend = `(global.set $fuel (i32.sub (global.get $fuel) (i32.const 1)))
    (if (i32.lt_s (global.get $fuel) (i32.const 0)) (then (return (local.get ${local()}))))`;
  let blocks = 0;
  const steps = (labels, depth) => Array.from({ length: 1 + below(4) }, () => step(labels, depth)).join('\n');
  const step = (labels, depth) => {
    const [label, inner] = [() => labels[below(labels.length)], `$b${blocks++}`];
    return [
      () => `(local.set ${local()} ${value(2)})`,
      () => `(global.set $trace (i32.add (i32.mul (global.get $trace) (i32.const 31)) ${value(1)}))`,
      () => `(br_if ${label()} ${condition()})`,
      () => `(block ${inner} (br_table ${inner} ${label()} ${label()} ${condition()}))`,
      () => `(if ${condition()} (then ${steps(labels, depth - 1)} ${below(2) ? `(br ${label()})` : ''}))`,
      () => `(if ${condition()} (then ${steps(labels, depth - 1)}) (else ${steps(labels, depth - 1)}))`,
      () => `(block ${inner} ${steps([...labels, inner], depth - 1)})`,
      () => `(loop ${inner} ${spend} ${steps([...labels, inner], depth - 1)} (br_if ${inner} ${condition()}))`,
    ][below(depth > 0 ? 8 : 4)]();
  };
  const parts = Array.from({ length: 4 }, (_, part) => `(block $part${part} ${steps([`$part${part}`], 3)})`);
  return `(func (export "${name}") (param $v0 i32) (param $v1 i32) (result i32)
    ${[2, 3, 4, 5, 6].map((number) => `(local $v${number} i32)`).join(' ')}
    (global.set $fuel (i32.const 30)) ${parts.join('\n')} ${value(2)})`;
}

test('random functions compute the same once their values have moved', () => {
  let state = 1;
  const below = (limit) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 16) % limit;
  };
  const names = Array.from({ length: 150 }, (_, index) => `f${index}`);
  const { before, after } = rewritten(
    withMatchingLocals,
    `(global $fuel (mut i32) (i32.const 0)) (global $trace (export "trace") (mut i32) (i32.const 0))
    ${names.map((name) => tangled(name, below)).join('\n')}`,
  );
  assert.notEqual(after.text, before.text);
  for (const name of names) {
    const outcomes = ({ exports }) =>
      Array.from({ length: 64 }, (_, index) => [exports[name](index % 8, index >> 3), exports.trace.value]);
    assert.deepEqual(outcomes(after), outcomes(before), name);
  }
});

test('each vector constant that costs instructions becomes one global', () => {
  const constants = ['1 2 3 4', '0 0 0 0', '-1 0 0 0', '1 2 3 4', '-1 -1 -1 -1', '0 0 0 -1'];
  const lanes = constants.flatMap((constant, index) =>
    [0, 3].map(
      (lane) =>
        `(func (export "${index}.${lane}") (result i32) (i32x4.extract_lane ${lane} (v128.const i32x4 ${constant})))`,
    ),
  );
  const { before, after } = rewritten(withConstantsAsGlobals, lanes.join(''));
  assert.equal(after.text.match(/\(global /g).length, 3);
  assert.equal(after.text.match(/global\.get/g).length, 8);
  const values = ({ exports }) => Object.values(exports).map((lane) => lane());
  assert.deepEqual(values(after), values(before));
});
