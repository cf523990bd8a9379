//! Passes over a few rows that stay in cache together. Short ones have a lane each.

use std::array::from_fn;
use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::kernels::fold::fold_terms;
use crate::kernels::math::{Stage, in_stages};
use crate::simd::float::Real;
use crate::simd::{covering_starts, fold_lanes, transpose, unrolled};

/// The longest rows that are given a lane each, so that they need no tail and no fold across lanes.
pub(crate) const SHORT: usize = 48;
const UNROLL: usize = 4;
/// The vectors that go through each pass together, so that one row's latencies hide behind the next.
const VECTORS: usize = 4 * SHORT;

/// The place of a vector in a [`Run`], in bytes. Only a run makes one, and it lies within that run.
#[derive(Clone, Copy)]
pub(super) struct At(usize);

/// A source and a target of one length, which is at least a vector.
pub(super) struct Run<'a, V> {
    source: *const u8,
    target: *mut u8,
    /// The source of the next run, which is as long, or else this one's.
    next: *const u8,
    bytes: usize,
    /// The bytes in each row, or in each group of interleaved ones: a vector or more.
    row_bytes: usize,
    /// Whether each lane belongs to a row of its own.
    is_interleaved: bool,
    borrow: PhantomData<&'a mut [V]>,
}

impl<'a, V: Real> Run<'a, V> {
    #[inline(always)]
    fn new(source: &'a [V::Lane], target: &'a mut [V::Lane], len: usize, is_interleaved: bool) -> Self {
        assert!(source.len() == target.len() && (V::LANES..=source.len()).contains(&len));
        let (bytes, row_bytes, borrow) = (size_of_val(source), len * size_of::<V::Lane>(), PhantomData);
        let (source, target) = (source.as_ptr().cast(), target.as_mut_ptr().cast());
        Self { source, target, next: source, bytes, row_bytes, is_interleaved, borrow }
    }

    /// Calls `pass` with each row as a run of its own.
    #[inline(always)]
    pub(super) fn for_each_row(&self, pass: impl Fn(Run<'_, V>)) {
        let mut at = 0;
        while at + self.row_bytes <= self.bytes {
            let (source, target, next) =
                (self.source.wrapping_add(at), self.target.wrapping_add(at), self.next.wrapping_add(at));
            pass(Run { source, target, next, bytes: self.row_bytes, ..*self });
            at += self.row_bytes;
        }
    }

    #[inline(always)]
    fn followed_by(self, next: &'a [V::Lane]) -> Self {
        if size_of_val(next) < self.bytes { self } else { Self { next: next.as_ptr().cast(), ..self } }
    }

    /// Brings this place of the next run into cache, during a pass that leaves memory idle. wasm has no prefetch.
    #[inline(always)]
    pub(super) fn fetch_next(&self, at: At) {
        // SAFETY: `at` lies within the run, and so within the next.
        unsafe { self.next.add(at.0).read_volatile() };
    }

    #[inline(always)]
    pub(super) fn source(&self, at: At) -> V {
        // SAFETY: `at` lies within the run.
        unsafe { V::read(self.source.add(at.0)) }
    }

    #[inline(always)]
    pub(super) fn target(&self, at: At) -> V {
        // SAFETY: as above.
        unsafe { V::read(self.target.add(at.0)) }
    }

    #[inline(always)]
    pub(super) fn set(&self, at: At, value: V) {
        // SAFETY: as above.
        unsafe { value.write(self.target.add(at.0)) }
    }

    /// Reads the target as the source from now on.
    pub(super) fn continue_in_place(&mut self) {
        self.source = self.target;
    }

    /// A reader of `values`, which are as many as the run's.
    #[inline(always)]
    pub(super) fn beside(&self, values: &[V::Lane]) -> impl Fn(At) -> V {
        assert!(size_of_val(values) == self.bytes);
        // SAFETY: `at` lies within the run, and so within `values`.
        move |at| unsafe { V::read(values.as_ptr().cast::<u8>().add(at.0)) }
    }

    /// Combines the terms of a run of one row, or of each of its interleaved rows, into that row's lanes.
    ///
    /// The last vector steps back, so `term` may see an element twice. It counts once.
    #[inline(always)]
    pub(super) fn fold<const N: usize>(
        &self,
        identity: V,
        combine: impl Fn(V, V) -> V,
        term: impl Fn(At) -> [V; N],
    ) -> [V; N] {
        let totals = fold_terms(
            self.bytes,
            identity,
            &combine,
            #[inline(always)]
            |at| term(At(at)),
        );
        if self.is_interleaved { totals } else { totals.map(|total| V::splat(fold_lanes(total, &combine))) }
    }

    /// Sets the whole target. `value` may read it.
    #[inline(always)]
    pub(super) fn fill(&self, value: impl Fn(At) -> V) {
        let (last, mut at) = (At(self.bytes - 16), 0);
        let last_value = value(last);
        while at + 16 * UNROLL <= self.bytes {
            (0..UNROLL).for_each(|vector| self.set(At(at + 16 * vector), value(At(at + 16 * vector))));
            at += 16 * UNROLL;
        }
        while at < last.0 {
            self.set(At(at), value(At(at)));
            at += 16;
        }
        self.set(last, last_value);
    }

    /// Replaces the whole target by a long `function` of it.
    #[inline(always)]
    pub(super) fn transform(&self, function: impl Fn(V, &mut Stage) -> V) {
        let last = At(self.bytes - 16);
        let last_value = function(self.target(last), &mut Stage::whole());
        in_stages(
            last.0.next_multiple_of(16),
            #[inline(always)]
            |at, stage| function(self.target(At(at)), stage),
            #[inline(always)]
            |at, value| {
                self.set(At(at), value);
                self.fetch_next(At(at));
            },
        );
        self.set(last, last_value);
    }
}

/// Has `kernel` turn each row of `len` values into a row of `target`. `V` has `LANES` lanes.
#[inline(never)]
pub(super) fn for_each_run<V: Real, const LANES: usize>(
    source: &[V::Lane],
    target: &mut [V::Lane],
    len: usize,
    kernel: &dyn Fn(Run<'_, V>),
) {
    assert!(source.len() == target.len() && source.len().is_multiple_of(len));
    if len > SHORT {
        let batch = (2 * VECTORS * LANES / len).max(1) * len;
        for (index, target) in target.chunks_mut(batch).enumerate() {
            let (source, rest) = source[index * batch..].split_at(target.len());
            kernel(Run::new(source, target, len, false).followed_by(rest));
        }
        return;
    }
    let (mut columns, mut results) = ([V::zeroed(); VECTORS + 4], [V::zeroed(); VECTORS + 4]);
    let batch = VECTORS / len * len * LANES;
    for (source, target) in source.chunks(batch).zip(target.chunks_mut(batch)) {
        let count = source.len().div_ceil(len * LANES);
        interleave::<V, LANES>(source, len, &mut columns);
        kernel(Run::new(
            cast_slice(&columns[..count * len]),
            cast_slice_mut(&mut results[..count * len]),
            len * LANES,
            true,
        ));
        separate::<V, LANES>(&results, len, target);
    }
}

/// Calls `square` with the first value of each square of rows and columns that lies within `values` values, and
/// with the number of its first vector when interleaved. Then calls `lone` likewise on each column that is left.
///
/// A square reaches past rows that are shorter than a vector, into those that come later.
#[inline(always)]
fn walk<const LANES: usize>(
    values: usize,
    len: usize,
    mut square: impl FnMut(usize, usize),
    mut lone: impl FnMut([usize; LANES], usize),
) {
    let covered = len.max(LANES);
    let whole = values.saturating_sub(covered - len) / (len * LANES);
    for col in covering_starts(covered, LANES) {
        let (mut value, mut vector) = (col, col);
        while vector < col + whole * len {
            square(value, vector);
            (value, vector) = (value + len * LANES, vector + len);
        }
    }
    for group in whole..values.div_ceil(len * LANES) {
        // The last row stands in for any that are missing.
        let starts: [usize; LANES] = from_fn(|lane| ((group * LANES + lane) * len).min(values - len));
        (0..len).for_each(|col| lone(starts.map(|start| start + col), group * len + col));
    }
}

/// Turns each group of rows into `len` columns.
#[inline(always)]
fn interleave<V: Real, const LANES: usize>(rows: &[V::Lane], len: usize, columns: &mut [V]) {
    assert!(columns.len() >= rows.len().div_ceil(len * LANES) * len + LANES);
    let (source, target) = (rows.as_ptr(), columns.as_mut_ptr());
    // SAFETY: the walk stays within the rows, and less than a square past their columns.
    walk::<LANES>(
        rows.len(),
        len,
        #[inline(always)]
        |value, vector| unsafe {
            let square = transpose::<V, LANES>(unrolled(|lane| V::read(source.add(value + lane * len).cast())));
            target.add(vector).cast::<[V; LANES]>().write(square);
        },
        |values, vector| unsafe { *target.add(vector) = V::load(&values.map(|value| rows[value])) },
    );
}

/// The inverse of [`interleave`].
#[inline(always)]
fn separate<V: Real, const LANES: usize>(columns: &[V], len: usize, rows: &mut [V::Lane]) {
    assert!(columns.len() >= rows.len().div_ceil(len * LANES) * len + LANES);
    let (source, target) = (columns.as_ptr(), rows.as_mut_ptr());
    // SAFETY: as in `interleave`.
    walk::<LANES>(
        rows.len(),
        len,
        #[inline(always)]
        |value, vector| unsafe {
            let square = transpose::<V, LANES>(source.add(vector).cast::<[V; LANES]>().read());
            (0..LANES).for_each(|lane| square[lane].write(target.add(value + lane * len).cast()));
        },
        |values, vector| (0..LANES).for_each(|lane| unsafe { *target.add(values[lane]) = columns[vector].lane(lane) }),
    );
}
