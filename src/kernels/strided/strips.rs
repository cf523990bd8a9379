//! Joins the short rows of two matrices side by side, as when an image gets an alpha channel.
//!
//! Each alone would be written piece by piece. Together they fill whole vectors.

use std::hint::black_box;

use super::channels::shuffle_table;
use super::{Extent, Rectangle, copy_bytes};
use crate::simd::{Vector, swizzle, u8x16, written_out};

/// A matrix that gives some columns of the target. Strides are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    source: *const u8,
    /// From row to row.
    step: usize,
    cols: Extent,
}

// SAFETY: a strip is only read.
unsafe impl Sync for Strip {}

impl Strip {
    /// The matrix at `source`, if it goes forwards and a row of `len` elements of `size` bytes lies within a vector.
    pub(crate) fn new(source: *const u8, size: usize, len: usize, [down, across]: [isize; 2]) -> Option<Self> {
        let bytes = |stride: isize| usize::try_from(stride).ok()?.checked_mul(size);
        let across = if len > 1 { bytes(across)?.min(16) } else { 0 };
        let cols = Extent { len, target: size as isize, source: across as isize };
        Some(Self { source, step: bytes(down)?, cols }).filter(|strip| strip.span() <= 16)
    }

    fn bytes(&self) -> usize {
        self.cols.len * self.cols.target as usize
    }

    fn span(&self) -> usize {
        (self.cols.len - 1) * self.cols.source as usize + self.cols.target as usize
    }
}

/// Fills `target`, whose rows fit a vector, with those of `strips` from row `first` on.
///
/// # Safety
/// They have that many rows, which are readable with all bytes between them, and elements of one size.
#[inline(never)]
pub(crate) unsafe fn join_strips(target: &mut [u8], strips: &[Strip; 2], first: usize) {
    let (row_bytes, size) = (strips[0].bytes() + strips[1].bytes(), strips[0].cols.target as usize);
    let (len, target) = (target.len() / row_bytes, target.as_mut_ptr());
    let (mut together, mut least_step) = (16 / row_bytes, row_bytes);
    for strip in strips.iter().filter(|strip| strip.step > 0) {
        (together, least_step) = (together.min((16 - strip.span()) / strip.step + 1), least_step.min(strip.step));
    }
    let done = len.saturating_sub(16_usize.div_ceil(least_step)) / (2 * together) * 2 * together;
    let (mut repeated, mut feeds, mut start) = ([[0; 16]; 2], [(std::ptr::null(), 0, u8x16::ZERO); 2], 0);
    let mut rests = [Rectangle { target, source: target, rows: Extent::UNIT, cols: Extent::UNIT }; 2];
    for (side, strip @ &Strip { source, step, cols }) in strips.iter().enumerate() {
        let mut source = source.wrapping_add(first * step);
        let rows = Extent { len, target: row_bytes as isize, source: step as isize };
        rests[side] = Rectangle { target: target.wrapping_offset(start), source, rows, cols }.from(done, 0);
        if step == 0 {
            // SAFETY: the caller's. No later rows follow this one, so its vector is read from a copy.
            unsafe { copy_bytes(repeated[side].as_mut_ptr(), source, strip.span()) };
            source = repeated[side].as_ptr();
        }
        let places = shuffle_table(size, row_bytes, [rows.source, cols.source], -start / cols.target * cols.source);
        let is_outside = u8x16::splat(strip.bytes() as u8).less_equal(shuffle_table(1, row_bytes, [0, 1], -start));
        (feeds[side], start) = ((source, together * step, places | is_outside), strip.bytes() as isize);
    }
    // SAFETY: after `done` rows, later ones lie a vector or more further on, in the target and in each strip that moves.
    unsafe {
        merge(target, done * row_bytes, together * row_bytes, &feeds);
        rests.iter().for_each(|rest| rest.copy_as(size));
    }
}

/// Fills so many `bytes` with an even number of vectors, `step` apart. Each of `feeds` is a source, its step and its shuffle.
#[inline(never)]
unsafe fn merge(mut target: *mut u8, bytes: usize, step: usize, feeds: &[(*const u8, usize, u8x16); 2]) {
    // V8 would multiply the step anew in each round.
    let (step, end) = (black_box(step), target.wrapping_add(bytes));
    let [(mut left, left_step, left_table), (mut right, right_step, right_table)] = *feeds;
    while target != end {
        written_out!(for _vector in ..2 => {
            // SAFETY: the caller's.
            unsafe { (swizzle(u8x16::read(left), left_table) | swizzle(u8x16::read(right), right_table)).write(target) };
            (target, left, right) = (target.wrapping_add(step), left.wrapping_add(left_step), right.wrapping_add(right_step));
        });
    }
}
