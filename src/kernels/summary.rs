//! The fold behind `stats`: extremes, moments and counts of `f64`s.
//!
//! A run is read twice while it is in cache: for its mean, then for the distances to that. Runs merge by the
//! formula of Chan, Golub and LeVeque, so no raw square ever cancels.

use bytemuck::{Pod, Zeroable, cast};

use super::fold::Fold;
use super::kernel::Rows;
use crate::simd::float::Bounded;
use crate::simd::{Vector, f64x2, i64x2};

/// The vectors that a round of a loop takes, to hide the latency of an addition.
const STREAMS: usize = 2;
const ROUND: usize = STREAMS * 2;
/// The rounds that are summed in a row before the sum is set aside, which bounds rounding drift.
const RUN_OF_ROUNDS: usize = 32;

/// What is known of some values. All but the last three counts is of the finite ones.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Summary {
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// The mean is `pivot + excess`. Kept apart, they have the digits that a large mean would lose.
    pub(crate) pivot: f64,
    pub(crate) excess: f64,
    /// The sum of the squared distances to the mean.
    pub(crate) squares: f64,
    pub(crate) finite: u32,
    pub(crate) negatives: u32,
    pub(crate) positives: u32,
    pub(crate) nans: u32,
}

// SAFETY: the fields are numbers, and leave no padding.
unsafe impl Zeroable for Summary {}
// SAFETY: as above.
unsafe impl Pod for Summary {}

/// The vectors of one round.
#[inline(always)]
fn load(round: &[f64; ROUND]) -> [f64x2; STREAMS] {
    cast(*round)
}

/// Counts the lanes in which masks are set.
#[derive(Clone, Copy, Default)]
struct Tally(i64x2);

impl Tally {
    #[inline(always)]
    fn add(&mut self, mask: f64x2) {
        self.0 -= cast::<_, i64x2>(mask);
    }

    fn total(self) -> u32 {
        (self.0.lane(0) + self.0.lane(1)) as u32
    }
}

fn total(streams: [f64x2; STREAMS]) -> f64 {
    let sum = streams[0] + streams[1];
    sum.lane(0) + sum.lane(1)
}

impl Summary {
    fn of(values: &[f64]) -> Self {
        let (rounds, rest) = values.as_chunks();
        let mut summary = Self::of_rounds::<false>(rounds);
        if !summary.excess.is_finite() {
            summary = Self::of_rounds::<true>(rounds);
        }
        if !rest.is_empty() {
            let padded = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN));
            summary = summary.merge(Self::of_rounds::<true>(&[padded]));
            summary.nans -= (ROUND - rest.len()) as u32;
        }
        summary
    }

    /// Unless it is `CAREFUL`, this takes every value for finite, and the `excess` is not finite if one was not.
    #[inline(never)]
    fn of_rounds<const CAREFUL: bool>(rounds: &[[f64; ROUND]]) -> Self {
        let is_finite = |x: f64x2| x.absolute().less(f64x2::INFINITY);
        let if_finite = |x: f64x2, value: f64x2, other| if CAREFUL { is_finite(x).choose(value, other) } else { value };
        let (mut min, mut max, mut sums) = (f64x2::INFINITY, -f64x2::INFINITY, [f64x2::ZERO; STREAMS]);
        let [mut finite, mut negatives, mut positives, mut nans] = [Tally::default(); 4];
        for round in rounds {
            let [a, b] = load(round);
            min = min.at_most(if_finite(a, a, f64x2::INFINITY).at_most(if_finite(b, b, f64x2::INFINITY)));
            max = max.at_least(if_finite(a, a, -f64x2::INFINITY).at_least(if_finite(b, b, -f64x2::INFINITY)));
            for (sum, x) in sums.iter_mut().zip([a, b]) {
                *sum += if_finite(x, x, f64x2::ZERO);
                negatives.add(x.less(f64x2::ZERO));
                positives.add(f64x2::ZERO.less(x));
                if CAREFUL {
                    finite.add(is_finite(x));
                    nans.add(x.nan_mask());
                }
            }
        }

        let finite = if CAREFUL { finite.total() } else { (rounds.len() * ROUND) as u32 };
        let (min, max) = (min.at_most(f64x2::splat(min.lane(1))), max.at_least(f64x2::splat(max.lane(1))));
        // The bounds keep the pivot finite if the sum overflowed, and exact if all values are equal.
        let pivot = f64x2::splat(total(sums) / f64::from(finite)).at_most(max).at_least(min).lane(0);
        let (mut distances, mut squares) = ([f64x2::ZERO; STREAMS], [f64x2::ZERO; STREAMS]);
        for run in rounds.chunks(RUN_OF_ROUNDS) {
            let mut of_run = [f64x2::ZERO; STREAMS];
            for round in run {
                for (stream, x) in load(round).into_iter().enumerate() {
                    let distance = if_finite(x, x - f64x2::splat(pivot), f64x2::ZERO);
                    distances[stream] += distance;
                    of_run[stream] += distance * distance;
                }
            }
            squares = [squares[0] + of_run[0], squares[1] + of_run[1]];
        }
        let excess = total(distances) / f64::from(finite);
        // An overflowed sum of squares stays infinite, where its correction would make it NaN.
        let squares = total(squares) - (total(distances) * excess).min(total(squares)).min(f64::MAX);
        let [negatives, positives, nans] = [negatives, positives, nans].map(Tally::total);
        Self { min: min.lane(0), max: max.lane(0), pivot, excess, squares, finite, negatives, positives, nans }
    }

    fn merge(self, later: Self) -> Self {
        let finite = self.finite + later.finite;
        let moments = match (self.finite, later.finite) {
            (_, 0) => self,
            (0, _) => later,
            _ => {
                let gap = (later.pivot - self.pivot) + (later.excess - self.excess);
                let pull = gap * (f64::from(later.finite) / f64::from(finite));
                Self {
                    min: if later.min < self.min { later.min } else { self.min },
                    max: if later.max > self.max { later.max } else { self.max },
                    excess: self.excess + pull,
                    squares: self.squares + later.squares + gap * pull * f64::from(self.finite),
                    ..self
                }
            }
        };
        Self {
            finite,
            negatives: self.negatives + later.negatives,
            positives: self.positives + later.positives,
            nans: self.nans + later.nans,
            ..moments
        }
    }
}

/// Folds `f64`s into a [`Summary`]. It serves only reductions over every axis.
pub(crate) struct Summarise;

impl Fold for Summarise {
    fn value_size(&self) -> usize {
        size_of::<f64>()
    }

    fn partial_size(&self) -> usize {
        size_of::<Summary>()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        for row in 0..rows {
            // SAFETY: the trait's.
            unsafe {
                let values = std::slice::from_raw_parts(values.row(row).cast(), cols);
                partials.cast::<Summary>().add(row).write(Summary::of(values));
            }
        }
    }

    unsafe fn down_columns(&self, _: *mut u8, _: Rows, _: usize, _: usize, _: usize) {
        unreachable!("with no axis kept, the values come as rows");
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        for index in 0..count {
            // SAFETY: the trait's.
            unsafe {
                let summary = partials.cast::<Summary>().add(index);
                *summary = (*summary).merge(*later.cast::<Summary>().add(index));
            }
        }
    }
}
