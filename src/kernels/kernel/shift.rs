//! The kernels of shifts. wasm shifts all lanes by one count, which wraps at the width.

use bytemuck::cast;

use super::{CHUNK, Kernel};
use crate::simd::{Number, Vector, u8x16, u16x8, written_out};

impl Kernel {
    /// Shifts to the `LEFT` or right as `shift` does. A count that is negative, or the width or more, moves every bit out.
    #[inline(always)]
    pub(crate) fn shift<V: Vector, const LEFT: bool>(shift: impl Fn(V, u32) -> V + Copy + Sync + 'static) -> Self {
        Self::from_body::<V::Lane, 2, _>(
            [size_of::<V::Lane>(); 2],
            #[inline(always)]
            // SAFETY: the chunks have a vector at each place, and a repeated value fills one.
            move |&[a, b, _], output, chunks| unsafe {
                let moves = [a.moves(), b.moves()];
                let places = (0..chunks * CHUNK / V::LANES).map(|vector| 16 * vector);
                if chunks > 0 && b.step == 0 && is_within_width(V::read(b.at)).first_set().is_some() {
                    let kept = u8x16::splat(if LEFT { u8::MAX << (*b.at % 8) } else { u8::MAX >> (*b.at % 8) });
                    for at in places {
                        // LLVM makes scalar code of a shift whose count it has moved out of the loop.
                        let (x, count) = (V::read(a.at.add(at & moves[0])), u32::from(*b.at));
                        if V::LANES == 16 { bytes_by_one::<V, LEFT>(x, count, kept) } else { shift(x, count) }
                            .write(output.add(at));
                    }
                } else {
                    for at in places {
                        by_each(V::read(a.at.add(at & moves[0])), V::read(b.at.add(at & moves[1])), shift)
                            .write(output.add(at));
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

/// x86 has no shift of bytes, so they move in pairs, and lose all but the bits that are `kept`.
#[inline(always)]
fn bytes_by_one<V: Vector, const LEFT: bool>(x: V, count: u32, kept: u8x16) -> V {
    let pairs: u16x8 = cast(x);
    let moved = cast::<_, u8x16>(if LEFT { pairs << count } else { pairs >> count }) & kept;
    let sign = kept ^ (kept >> 1_u32);
    cast(if V::Lane::LEAST < V::Lane::from_small(0) { (moved ^ sign) - sign } else { moved })
}

/// Lanes that have counts of their own take one bit of them at a time.
#[inline(always)]
fn by_each<V: Vector>(mut x: V, counts: V, shift: impl Fn(V, u32) -> V) -> V {
    written_out!(for bit in ..size_of::<V::Lane>().ilog2() + 3 => {
        x = has_none_of(counts, V::splat(V::Lane::from_small(1 << bit))).choose(x, shift(x, 1 << bit));
    });
    is_within_width(counts).choose(x, shift(shift(x, 8 * size_of::<V::Lane>() as u32 - 1), 1))
}
