//! Rows of a few values, such as points and pixels, which are read so that each has a lane and each column a vector.

use bytemuck::cast;

use crate::simd::{Vector, transpose, unrolled, written_out};

/// The most values in a narrow row.
pub(crate) const MOST_NARROW: usize = 8;

/// The instance of a function whose last parameter is `cols`, if that is one of the lengths.
macro_rules! for_length {
    ($cols:expr, $function:ident::<$($first:ident),+>, $lengths:tt) => {
        for_length!(@ $cols, $function, [$($first),+], $lengths)
    };
    (@ $cols:expr, $function:ident, $first:tt, [$($length:literal),+]) => {
        match $cols {
            $($length => Some(for_length!(@ $function, $first, $length) as _),)+
            _ => None,
        }
    };
    (@ $function:ident, [$($first:ident),+], $length:literal) => {
        $function::<$($first,)+ $length>
    };
}
pub(crate) use for_length;

/// The columns of as many rows as a vector has lanes, which are two or four. Those past `COLS` are zero.
///
/// # Safety
/// Each row has `COLS` values, and the rows are `stride` bytes apart.
#[inline(always)]
pub(crate) unsafe fn narrow_columns<V: Vector, const COLS: usize>(start: *const u8, stride: isize) -> [V; MOST_NARROW] {
    let at = |row: usize, col: usize| {
        start.wrapping_offset(stride.wrapping_mul(row as isize)).wrapping_add(col * size_of::<V::Lane>())
    };
    let mut columns = [V::zeroed(); MOST_NARROW];
    // SAFETY: the caller's.
    unsafe {
        if V::LANES == 2 {
            written_out!(for pair in ..COLS.div_ceil(2) => {
                let col = (2 * pair).min(COLS - 2);
                let [left, right] = V::read(at(0, col)).interleave(V::read(at(1, col)));
                (columns[col], columns[col + 1]) = (if col.is_multiple_of(2) { left } else { columns[col] }, right);
            });
            return columns;
        }
        written_out!(for square in ..COLS / 4 => {
            let square_columns: [V; 4] = transpose(unrolled(|row| V::read(at(row, 4 * square))));
            columns[4 * square..][..4].copy_from_slice(&square_columns);
        });
        if COLS % 4 >= 2 {
            let col = COLS - COLS % 4;
            let pairs = |row: usize| -> V {
                cast::<[u64; 2], _>(unrolled(|next| at(row + next, col).cast::<u64>().read_unaligned()))
            };
            let [low, high] = pairs(0).interleave(pairs(2));
            [columns[col], columns[col + 1]] = low.interleave(high);
        }
        if COLS % 2 == 1 {
            columns[COLS - 1] = cast::<[u32; 4], V>(unrolled(|row| *at(row, COLS - 1).cast()));
        }
    }
    columns
}

/// Combines the terms of some columns, from the left. Their `count` has to be a constant.
#[inline(always)]
pub(crate) fn across<V: Vector>(count: usize, term: impl Fn(usize) -> V, combine: impl Fn(V, V) -> V) -> V {
    let mut total = term(0);
    written_out!(for col in ..MOST_NARROW - 1 => {
        if col + 1 < count {
            total = combine(total, term(col + 1));
        }
    });
    total
}
