//! The place of the extreme of each row.
//!
//! Each lane keeps its best value and the group of vectors that had it, so only the best group of a row is read twice.

use std::hint::black_box;

use bytemuck::cast;

use super::bits::{bits_of, lanes_in};
use super::nans::first_nan;
use super::{Found, Locate, Partials, Rank, beats};
use crate::kernels::cursor::Cursor;
use crate::kernels::fold::sum_of_four;
use crate::kernels::kernel::Rows;
use crate::simd::{Number, Vector, fold_lanes, inlined, u8x16, u16x8, u32x4, unrolled, written_out};

/// The bytes in a group of four vectors.
pub(super) const GROUP: usize = 64;

/// The number of a group has to fit a lane, and 16 bits.
pub(super) fn most_cols(size: usize) -> usize {
    if size == 1 { GROUP << 8 } else { 1 << 16 }
}

/// The best value of each lane so far, and the first group that had it.
#[derive(Clone, Copy)]
struct Leaders<V, const LEAST: bool> {
    values: V,
    groups: u16x8,
}

impl<V: Vector, const LEAST: bool> Leaders<V, LEAST> {
    /// Overlooks NaN. Every 16 bits of `group` have its number, or every 8 if lanes have no more.
    #[inline(always)]
    fn taking(self, [a, b, c, d]: [V; 4], group: u16x8) -> Self {
        let best = Rank::<V, LEAST>::best;
        let next = best(best(a, b), best(c, d));
        let leading = group & cast::<_, u16x8>(Rank::<V, LEAST>::trails(self.values, next));
        let groups = match V::LANES {
            16 => cast(cast::<_, u8x16>(self.groups).greater_of(cast(leading))),
            _ => self.groups.greater_of(leading),
        };
        Self { values: best(self.values, next), groups }
    }

    /// The best of all lanes, and the first group that had it.
    #[inline(always)]
    fn best(self) -> (V, usize) {
        let extreme = V::splat(fold_lanes(self.values, Rank::<V, LEAST>::best));
        let groups = self.groups | cast::<_, u16x8>(Rank::<V, LEAST>::trails(self.values, extreme));
        let group = match V::LANES {
            16 => fold_lanes(cast::<_, u8x16>(groups), u8x16::lesser_of).into(),
            8 => fold_lanes(groups, u16x8::lesser_of).into(),
            _ => fold_lanes(cast::<_, u32x4>(groups), u32x4::lesser_of) as u16 as usize,
        };
        (extreme, group)
    }
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives a result for each row.
    #[inline(never)]
    pub(super) unsafe fn in_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: usize) {
        let (size, half) = (size_of::<V::Lane>(), rows / 2);
        unsafe {
            let held = self.held_rows(found.places, values, rows, cols);
            for row in 0..if held.is_some() && found.wants_values { rows } else { 0 } {
                let place = *found.places.add(row) as usize;
                found.set(row, first, (self.value_at(values.row(row), place).lane(0), place));
            }
            if let Some(is_sure) = held.or_else(|| self.side_by_side(found, values, rows, cols, first as u32)) {
                if V::IS_FLOAT && !is_sure {
                    found.take_nans(values, rows, cols, first);
                }
                return;
            }
            if cols * size < GROUP {
                return (0..rows).for_each(|row| found.set(row, first, self.one_by_one(values.row(row), cols)));
            }
            // Two rows that lie far apart go together, as memory serves two streams better than one.
            let in_pairs = if self.ranks_least() { Self::in_pairs::<true> } else { Self::in_pairs::<false> };
            in_pairs(self, found, values, half, cols, first);
            if rows % 2 == 1 {
                let (mut room, len) = ([0_u64; 4], cols.div_ceil(2).max(GROUP / size));
                let halves = Partials::<V>::new(room.as_mut_ptr().cast(), 2);
                in_pairs(self, &halves, Rows::new(values.row(rows - 1), ((cols - len) * size) as isize), 1, len, 0);
                let from =
                    |half: usize| (*halves.values.add(half), half * (cols - len) + *halves.places.add(half) as usize);
                found.set(rows - 1, first, Self::better(from(0), from(1)));
            }
        }
    }

    #[inline(always)]
    pub(super) fn better(early: Found<V>, late: Found<V>) -> Found<V> {
        let leads = beats(V::splat(late.0), V::splat(early.0)).first_set().is_some();
        std::hint::select_unpredictable(leads, late, early)
    }

    #[inline(always)]
    unsafe fn one_by_one(&self, start: *mut u8, len: usize) -> Found<V> {
        let at = |place: usize| (unsafe { self.value_at(start, place) }.lane(0), place);
        (1..len).fold(at(0), |best, place| Self::better(best, at(place)))
    }

    /// Does twice `pairs` rows of at least a group, with no branch on the values unless one is NaN.
    #[inline(never)]
    unsafe fn in_pairs<const LEAST: bool>(
        &self,
        found: &Partials<V>,
        values: Rows,
        pairs: usize,
        cols: usize,
        first: usize,
    ) {
        let (found, size, rank) = (found.from(0), size_of::<V::Lane>(), self.rank::<LEAST>());
        let (last, steps) = (cols * size - GROUP, black_box(2 * (cols * size).div_ceil(GROUP)));
        // V8 would build a constant anew in each round of the loop.
        let (one, origin) = (black_box(u16x8::splat(if size == 1 { 0x0101 } else { 1 })), Cursor::new());
        for pair in 0..pairs {
            let starts = [values.row(pair), values.row(pairs + pair)];
            let read = inlined(
                #[inline(always)]
                |member: usize, at: usize| -> [V; 4] {
                    unrolled(|n| rank.of(unsafe { V::read(starts[member].wrapping_add(at).add(16 * n)) }))
                },
            );
            let mut leaders =
                [Leaders::<V, LEAST> { values: rank.flipped(V::splat(Number::LEAST)), groups: u16x8::ZERO }; 2];
            let (mut sum, mut group, mut cursor, mut left) = (V::zeroed(), u16x8::ZERO, origin, steps);
            'groups: loop {
                // The last group steps back to end with the row.
                let at = cursor.bytes.min(last);
                written_out!(for member in ..2 => {
                    let next = read(member, at);
                    (leaders[member], sum) = (leaders[member].taking(next, group), sum + sum_of_four(next));
                    // With no branch here, V8 would load both groups first, and run out of registers.
                    if left == member + 1 {
                        break 'groups;
                    }
                });
                cursor.advance(GROUP);
                (group, left) = (group + one, left - 2);
            }

            written_out!(for member in ..2 => {
                let (extreme, group) = leaders[member].best();
                let at = (group * GROUP).min(last);
                let values = read(member, at);
                let hits: [V; 4] = unrolled(|n| values[n].equal(extreme));
                let lane = lanes_in::<V>(bits_of(&hits).trailing_zeros() as usize);
                unsafe { found.set(member * pairs + pair, first, (rank.flipped(extreme).lane(0), at / size + lane)) };
            });
            // Opposite infinities make the sum NaN too, so the values have the last word.
            if sum.has_nan() {
                for row in [pair, pairs + pair] {
                    unsafe { first_nan::<V>(values.row(row), cols).inspect(|&nan| found.set(row, first, nan)) };
                }
            }
        }
    }
}
