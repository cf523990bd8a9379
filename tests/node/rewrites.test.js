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
  module.setFeatures(binaryen.Features.SIMD128);
  assert.ok(module.validate());
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module.emitBinary()));
  return { text: module.emitText(), exports };
}

function rewritten(rewrite, fields) {
  const before = assembled(`(module ${fields})`);
  return { before, after: assembled(rewrite(before.text)) };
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
  assert.deepEqual(b.match(/\(local .*/g), a.match(/\(local .*/g));
  assert.deepEqual([after.exports.a(7), after.exports.b(7)], [6, 6]);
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
