//! Finds the bins of values, and adds to them.

use std::ops::AddAssign;

use bytemuck::cast;

use super::math::double::ROUNDER;
use crate::simd::{Vector, even_lanes, f64x2, i32x4, unrolled, written_out};

/// Edges so evenly spaced that a product gives the one nearest to a value.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    low: f64,
    scale: f64,
}

impl Spacing {
    pub(crate) fn of(edges: &[f64]) -> Option<Self> {
        let (low, last) = (edges[0], edges.len() - 1);
        let scale = last as f64 / (edges[last] - low);
        let is_near = |(index, edge): (usize, &f64)| ((edge - low) * scale - index as f64).abs() < 0.25;
        edges.iter().enumerate().all(is_near).then_some(Self { low, scale })
    }

    /// Counts the `edges` that each of `values`, a multiple of four, reaches. NaN reaches none.
    ///
    /// The nearest edge has the last word, as edges are rounded.
    #[inline(never)]
    pub(crate) fn place(self, edges: &[f64], values: &[f64], places: &mut [u32]) {
        let last = f64x2::splat(edges.len().checked_sub(1).expect("there is an edge") as f64);
        for (places, &values) in places.as_chunks_mut::<4>().0.iter_mut().zip(values.as_chunks::<4>().0) {
            let [low, high]: [i32x4; 2] = unrolled(
                #[inline(always)]
                |half| {
                    let values = cast::<_, [f64x2; 2]>(values)[half];
                    let estimate = f64x2::ZERO.greater_of((values - self.low) * self.scale).lesser_of(last);
                    let nearest: i32x4 = cast(estimate + ROUNDER);
                    // SAFETY: the estimate is a number from 0 to `last`.
                    let edge = |lane: usize| unsafe { *edges.get_unchecked(nearest.lane(2 * lane) as usize) };
                    nearest - cast::<_, i32x4>(f64x2::from_array(unrolled(edge)).less_equal(values))
                },
            );
            *places = cast(even_lanes(low, high));
        }
    }
}

/// Adds `amount(index)` to the bin at each of `places`.
#[inline(always)]
pub(crate) fn add_to_bins<T: AddAssign>(table: &mut [T], places: &[u32], amount: impl Fn(usize) -> T) {
    let (groups, rest) = places.as_chunks::<4>();
    for (group, places) in groups.iter().enumerate() {
        written_out!(for lane in ..4 => { table[places[lane] as usize] += amount(4 * group + lane) });
    }
    rest.iter().zip(4 * groups.len()..).for_each(|(&place, index)| table[place as usize] += amount(index));
}
