//! The names of the arrays in a file.

use std::cmp::Ordering;

use super::scanner::Quoted;
use crate::array::NDArray;
use crate::buffer::{try_reserve, try_with_capacity};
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

/// Appends to a list whose length a file decides.
pub(crate) fn try_push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    try_reserve(items, 1)?;
    items.push(item);
    Ok(())
}

/// The indices below `count` in the order of `compare`, ties by index. Every sort here shares this one's code.
pub(super) fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Result<Vec<usize>> {
    let mut indices = try_with_capacity(count)?;
    indices.extend(0..count);
    indices.sort_unstable_by(|&left, &right| compare(left, right).then(left.cmp(&right)));
    Ok(indices)
}

/// The indices of the names that come again later.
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
