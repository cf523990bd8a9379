//! NumPy's basic indexing.

use super::{Dims, Layout, resolve_index};
use crate::error::{Result, ensure, fault, named};

/// What a slice does with one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slice {
    /// Fixes the axis at an index, and drops it.
    Index(isize),
    /// Python's `start:stop:step`.
    Range {
        /// The first index; by default, the end that `step` leaves from.
        start: Option<isize>,
        /// The index to stop before; by default, past the other end.
        stop: Option<isize>,
        /// The distance between indices, which is not 0.
        step: isize,
    },
    /// Adds an axis of one element.
    NewAxis,
    /// Stands for every axis that is not named.
    Ellipsis,
}

impl Slice {
    /// The whole axis.
    pub const ALL: Slice = Slice::Range { start: None, stop: None, step: 1 };

    /// Reads NumPy's syntax, such as `"1:-1, ::2, None, ..."`.
    pub fn parse(text: &str) -> Result<Vec<Slice>> {
        named("slice", || Self::parse_list(text))
    }

    fn parse_list(text: &str) -> Result<Vec<Slice>> {
        let list = text.trim_ascii();
        let list = list.strip_suffix(',').unwrap_or(list);
        ensure!(list.bytes().filter(|&byte| byte == b',').count() < 256, Index, "the slice has too many parts");
        let unreadable = || fault!(Argument, "cannot read the slice '{text}': expected the like of '1:-1, ::2, ...'");
        // The search for a lone `char` would add to the download.
        list.split([',']).map(|part| Self::parse_one(part.trim_ascii()).ok_or_else(unreadable)).collect()
    }

    fn parse_one(text: &str) -> Option<Slice> {
        let number = |text: &str| text.parse::<i64>().ok().map(|n| n.clamp(-i64::from(i32::MAX) - 1, i32::MAX.into()));
        let mut bounds = text.split([':']).map(|bound| match bound.trim_ascii() {
            "" | "None" => Some(None),
            digits => number(digits).map(|bound| Some(bound as isize)),
        });
        match text {
            "..." => Some(Slice::Ellipsis),
            "None" | "newaxis" | "null" => Some(Slice::NewAxis),
            _ if text.bytes().all(|byte| byte != b':') => bounds.next()??.map(Slice::Index),
            _ => {
                let (start, stop, step) = (bounds.next()??, bounds.next()??, bounds.next().unwrap_or(Some(None))?);
                bounds.next().is_none().then_some(Slice::Range { start, stop, step: step.unwrap_or(1) })
            }
        }
    }
}

/// The first index and the number of indices of a range over `extent`.
fn clip_range(start: Option<isize>, stop: Option<isize>, step: i64, extent: i64) -> (i64, usize) {
    let (low, high) = if step > 0 { (0, extent) } else { (-1, extent - 1) };
    let clip = |bound: isize| (if bound < 0 { bound as i64 + extent } else { bound as i64 }).max(low).min(high);
    let (from, to) = if step > 0 { (low, high) } else { (high, low) };
    let (first, end) = (start.map_or(from, clip), stop.map_or(to, clip));
    let distance = ((end - first) * step.signum()).max(0) as u64;
    (first, distance.div_ceil(step.unsigned_abs()) as usize)
}

impl Layout {
    pub(crate) fn slice(&self, specs: &[Slice]) -> Result<Layout> {
        let rank = self.shape.len();
        let indexed = specs.iter().filter(|spec| matches!(spec, Slice::Index(_) | Slice::Range { .. })).count();
        let ellipses = specs.iter().filter(|spec| matches!(spec, Slice::Ellipsis)).count();
        ensure!(indexed <= rank, Index, "{indexed} indices for an array of {rank} axes");
        ensure!(ellipses <= 1, Index, "a slice may have only one '...'");

        let (mut shape, mut strides, mut shift, mut axis) = (Dims::new(), Dims::new(), 0, 0);
        let mut add_axis = |extent, stride| {
            shape.push(extent);
            strides.push(stride);
        };
        for &spec in specs.iter().chain((ellipses == 0).then_some(&Slice::Ellipsis)) {
            match spec {
                Slice::NewAxis => add_axis(1, 0),
                Slice::Ellipsis => {
                    (axis..axis + rank - indexed).for_each(|axis| add_axis(self.shape[axis], self.strides[axis]));
                    axis += rank - indexed;
                }
                Slice::Index(index) => {
                    shift += resolve_index(index, self.shape[axis], axis)? as i64 * self.strides[axis] as i64;
                    axis += 1;
                }
                Slice::Range { start, stop, step } => {
                    ensure!(step != 0, Argument, "the step of a slice cannot be 0");
                    let stride = self.strides[axis];
                    let (first, count) = clip_range(start, stop, step as i64, self.shape[axis] as i64);
                    add_axis(count, if count > 1 && self.size > 0 { stride * step } else { stride });
                    shift += first * stride as i64;
                    axis += 1;
                }
            }
        }
        self.derive(shape, strides, shift)
    }
}
