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
        // The searches and parsers of `str` would add to the download.
        let mut slices = Vec::new();
        for part in list.as_bytes().split(|&byte| byte == b',') {
            slices.push(Self::parse_one(part.trim_ascii()).ok_or_else(unreadable)?);
        }
        Ok(slices)
    }

    fn parse_one(text: &[u8]) -> Option<Slice> {
        let mut bounds = text.split(|&byte| byte == b':').map(parse_bound);
        match text {
            b"..." => Some(Slice::Ellipsis),
            b"None" | b"newaxis" | b"null" => Some(Slice::NewAxis),
            _ if text.iter().all(|&byte| byte != b':') => bounds.next()??.map(Slice::Index),
            _ => {
                let (start, stop, step) = (bounds.next()??, bounds.next()??, bounds.next().unwrap_or(Some(None))?);
                bounds.next().is_none().then_some(Slice::Range { start, stop, step: step.unwrap_or(1) })
            }
        }
    }
}

/// Reads a number, which is clamped to 32 bits, or its absence.
#[inline(never)]
fn parse_bound(text: &[u8]) -> Option<Option<isize>> {
    let (sign, digits) = match text.trim_ascii() {
        b"" | b"None" => return Some(None),
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let append = |number: i64, digit: &u8| {
        digit
            .is_ascii_digit()
            .then(|| (10 * number + sign * i64::from(digit - b'0')).clamp(i32::MIN.into(), i32::MAX.into()))
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty()).map(|number| Some(number as isize))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;
    use crate::testing::test;

    #[test]
    fn numbers_may_have_signs_and_spaces_and_are_clamped() {
        let (least, most) = (i32::MIN as isize, i32::MAX as isize);
        let range = |start, stop, step| Slice::Range { start, stop, step };
        assert_eq!(Slice::parse(" +5 , -07,").unwrap(), [Slice::Index(5), Slice::Index(-7)]);
        assert_eq!(Slice::parse("None: 12 :-3").unwrap(), [range(None, Some(12), -3)]);
        assert_eq!(Slice::parse("-2147483648:2147483647").unwrap(), [range(Some(least), Some(most), 1)]);
        assert_eq!(Slice::parse("-2147483649:99999999999999999999").unwrap(), [range(Some(least), Some(most), 1)]);
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["-", "+:", "+-1", "1 2", "1.5", "1:x", "1:2:3:4", "1,,2", "٣", ""] {
            assert_eq!(Slice::parse(text).unwrap_err().kind(), ErrorKind::Argument, "{text}");
        }
    }
}
