//! The names of the arrays in a file.

use std::cmp::Ordering;

use super::scanner::Quoted;
use crate::array::NDArray;
use crate::buffer::{try_filled, try_push, try_with_capacity};
use crate::error::{Result, ensure};

/// The arrays that a reader is to take.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'a>(pub Option<&'a [&'a str]>);

impl Selection<'_> {
    pub const ALL: Self = Self(None);

    pub(super) fn is_all(self) -> bool {
        self.0.is_none()
    }

    pub(super) fn includes(self, name: &str) -> bool {
        self.0.is_none_or(|names| names.contains(&name))
    }

    /// Fails unless the file `has` each name that was asked for.
    pub(super) fn check_present(self, has: &dyn Fn(&str) -> bool) -> Result<()> {
        for name in self.0.unwrap_or_default() {
            ensure!(has(name), Argument, "the file has no array named {}", Quoted(name.as_bytes()));
        }
        Ok(())
    }
}

pub(super) fn borrowed(arrays: &[(impl AsRef<str>, NDArray)]) -> Result<Vec<(&str, &NDArray)>> {
    let mut pairs = try_with_capacity(arrays.len())?;
    pairs.extend(arrays.iter().map(|(name, array)| (name.as_ref(), array)));
    Ok(pairs)
}

/// The indices below `count` in the order of `compare`, ties by index. A merge sort, as std's is large.
#[inline(never)]
pub(super) fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Result<Vec<usize>> {
    let mut indices = try_with_capacity(count)?;
    indices.extend(0..count);
    let mut merged = try_filled(count, 0)?;
    let mut run = 1;
    while run < count {
        for (pair, output) in indices.chunks(2 * run).zip(merged.chunks_mut(2 * run)) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            for slot in output {
                let is_left = right.is_empty() || !left.is_empty() && compare(left[0], right[0]).is_le();
                let side = if is_left { &mut left } else { &mut right };
                (*slot, *side) = (side[0], &side[1..]);
            }
        }
        std::mem::swap(&mut indices, &mut merged);
        run *= 2;
    }
    Ok(indices)
}

/// The indices of the names that come again later.
#[inline(never)]
pub(super) fn repeated<'a>(count: usize, name: &dyn Fn(usize) -> &'a str) -> Result<Vec<usize>> {
    let sorted = sorted_indices(count, &|left, right| name(left).cmp(name(right)))?;
    let mut repeated = Vec::new();
    for pair in sorted.windows(2).filter(|pair| name(pair[0]) == name(pair[1])) {
        try_push(&mut repeated, pair[0])?;
    }
    Ok(repeated)
}

/// Fails if a writer was given a name twice.
pub(super) fn check_distinct<'a>(count: usize, name: &dyn Fn(usize) -> &'a str) -> Result<()> {
    let repeated = repeated(count, name)?;
    ensure!(repeated.is_empty(), Argument, "the name {} is given twice", Quoted(name(repeated[0]).as_bytes()));
    Ok(())
}
