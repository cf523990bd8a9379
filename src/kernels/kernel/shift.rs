//! The kernels of shifts. wasm shifts all lanes by one count, which wraps at the width.

use bytemuck::cast;

use super::{CHUNK, Kernel, sweep};
use crate::simd::{Number, Vector, inlined, u8x16, u16x8, written_out};

impl Kernel {
    /// Shifts to the `LEFT` or right as `shift` does. A count that is negative, or the width or more, moves every bit out.
    #[inline(always)]
    pub(crate) fn shift<V: Vector, const LEFT: bool>(shift: impl Fn(V, u32) -> V + Copy + Sync + 'static) -> Self {
        Self::from_body::<V::Lane, 2, _>(
            [size_of::<V::Lane>(); 2],
            #[inline(always)]
            // SAFETY: the chunks have a vector at each place, and a repeated value fills one.
            move |cursors @ &[a, b, _], output, chunks| unsafe {
                if chunks > 0 && b.step == 0 && is_within_width(V::read(b.at)).first_set().is_some() {
                    let kept = kept_bits::<LEFT>(u32::from(*b.at));
                    return sweep::<V::Lane, 1>(
                        cursors,
                        output,
                        chunks,
                        #[inline(always)]
                        |[values], output| {
                            // LLVM makes scalar code of a shift whose count it has moved out of the loop.
                            let count = u32::from(*b.at);
                            written_out!(for part in ..size_of::<V::Lane>() => {
                                let x = V::read(values.add(16 * part));
                                if V::LANES == 16 { bytes_by_one::<V, LEFT>(x, count, kept) } else { shift(x, count) }
                                    .write(output.add(16 * part));
                            });
                        },
                    );
                }
                let moves = [a.moves(), b.moves()];
                for at in (0..chunks * CHUNK / V::LANES).map(|vector| 16 * vector) {
                    let (x, counts, output) = (a.at.add(at & moves[0]), b.at.add(at & moves[1]), output.add(at));
                    if V::LANES > 2 {
                        by_each::<V, LEFT>(V::read(x), V::read(counts), shift).write(output);
                    } else {
                        written_out!(for lane in ..2 => {
                            let [x, count] = [x, counts].map(|operand| *operand.cast::<u64>().add(lane));
                            *output.cast::<u64>().add(lane) = singly::<V::Lane, LEFT>(x, count);
                        });
                    }
                }
            },
        )
    }
}

#[inline(always)]
fn has_none_of<V: Vector>(counts: V, bits: V) -> V {
    (counts & bits).equal(V::zeroed())
}

#[inline(always)]
fn is_within_width<V: Vector>(counts: V) -> V {
    has_none_of(counts, !V::splat(V::Lane::from_small(8 * size_of::<V::Lane>() - 1)))
}

/// The bits of a byte that a shift by `count` can leave set.
#[inline(always)]
fn kept_bits<const LEFT: bool>(count: u32) -> u8x16 {
    u8x16::splat(if LEFT { u8::MAX << (count % 8) } else { u8::MAX >> (count % 8) })
}

/// x86 has no shift of bytes, so they move in pairs, and lose all but the bits that are `kept`.
#[inline(always)]
fn bytes_by_one<V: Vector, const LEFT: bool>(x: V, count: u32, kept: u8x16) -> V {
    let pairs: u16x8 = cast(x);
    let moved = cast::<_, u8x16>(if LEFT { pairs << count } else { pairs >> count }) & kept;
    let sign = kept ^ (kept >> 1_u32);
    cast(if V::Lane::is_signed() { (moved ^ sign) - sign } else { moved })
}

/// Two lanes of `T` are quicker one at a time than by the six bits of their counts.
#[inline(always)]
fn singly<T: Number, const LEFT: bool>(x: u64, count: u64) -> u64 {
    if !LEFT && T::is_signed() {
        return (x.cast_signed() >> count.min(63)).cast_unsigned();
    }
    (if LEFT { x << (count % 64) } else { x >> (count % 64) }) & u64::from(count < 64).wrapping_neg()
}

/// Lanes that have counts of their own take one bit of them at a time.
#[inline(always)]
fn by_each<V: Vector, const LEFT: bool>(mut x: V, counts: V, shift: impl Fn(V, u32) -> V) -> V {
    let shift = inlined(
        #[inline(always)]
        |x, count| {
            if V::LANES == 16 { bytes_by_one::<V, LEFT>(x, count, kept_bits::<LEFT>(count)) } else { shift(x, count) }
        },
    );
    written_out!(for bit in ..size_of::<V::Lane>().ilog2() + 3 => {
        x = has_none_of(counts, V::splat(V::Lane::from_small(1 << bit))).choose(x, shift(x, 1 << bit));
    });
    is_within_width(counts).choose(x, shift(shift(x, 8 * size_of::<V::Lane>() as u32 - 1), 1))
}
