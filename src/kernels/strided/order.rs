//! Chooses the loops in a copy of many axes, and their order.

use super::Extent;
use super::pixels::LEAST_SIDE;
use super::stacks::SMALL_MATRIX;

/// A loop of fewer steps costs more to set up than to run.
const SHORT_LOOP: usize = 16;

/// Takes a short last axis as one wider element, if it is a run on both sides that is aligned as that would be.
///
/// The `addresses` are those of both sides, or-ed together.
#[inline(always)]
pub(super) fn widen(size: usize, addresses: usize, extents: &mut [Extent]) -> (usize, &mut [Extent]) {
    let [outer @ .., run] = &*extents else { return (size, extents) };
    let (wide, kept) = (run.len * size, outer.len());
    let offsets = outer.iter().fold(addresses | wide, |bits, extent| bits | (extent.target | extent.source) as usize);
    let is_element = wide <= 8 && offsets & wide.wrapping_sub(1) == 0 && [run.target, run.source] == [size as isize; 2];
    if is_element { (wide, &mut extents[..kept]) } else { (size, extents) }
}

/// Joins the extents that both sides walk with one stride, and puts last the two that make the best rectangle.
pub(super) fn arrange(size: usize, extents: &mut [Extent]) -> &mut [Extent] {
    let mut first = extents.len() - 1;
    put_last(extents, |extent| extent.target.unsigned_abs());
    for outer in (0..first).rev() {
        if extents[outer].follows(extents[first]) {
            extents[first].len *= extents[outer].len;
        } else {
            first -= 1;
            extents[first] = extents[outer];
        }
    }
    let extents = &mut extents[first..];
    if let [outer @ .., cols] = extents
        && outer.len() > 1
    {
        if cols.source.unsigned_abs() > size {
            put_last(outer, |extent| extent.source.unsigned_abs().wrapping_sub(1));
        }
        if let [batches @ .., rows] = outer {
            // An axis along which pixels are adjacent in the source makes a turned image.
            let has_pixels = cols.source == size as isize && cols.len * size <= 16 && rows.source.unsigned_abs() > 16;
            let is_narrow = rows.len.min(cols.len) * size < 16;
            if has_pixels && rows.len >= LEAST_SIDE && batches.iter().any(is_line_of_pixels) {
                put_last(batches, |extent| usize::from(!is_line_of_pixels(extent)));
            } else if rows.len * cols.len <= SMALL_MATRIX || rows.source == size as isize && is_narrow {
                put_last(batches, |extent| SHORT_LOOP.saturating_sub(extent.len));
            }
        }
    }
    extents
}

fn is_line_of_pixels(extent: &Extent) -> bool {
    (1..=16).contains(&extent.source.unsigned_abs()) && extent.len >= LEAST_SIDE
}

/// Moves to the end the last of the extents that have the least `key`.
fn put_last(extents: &mut [Extent], key: fn(&Extent) -> usize) {
    let best = (0..extents.len()).rev().min_by_key(|&index| key(&extents[index])).unwrap_or(0);
    (best + 1..extents.len()).for_each(|index| extents.swap(index - 1, index));
}
