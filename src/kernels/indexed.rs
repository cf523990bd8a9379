//! Moves a rectangle of values from or to the places of an array that positions pick.

use std::ops::Range;
use std::slice;

use half::{bf16, f16};

use super::elementwise::with_wrapping;
use super::strided::{Extent, copy_at, copy_bytes, shuffle_rows};
use crate::dtype::{DType, with_width};
use crate::simd::{Number, Vector, covering_starts, u8x16, unrolled, update, written_out};

/// The fewest rows that repay the table of a shuffle.
const LEAST_SHUFFLED: usize = 64;
/// The columns that go down a block together, the bytes in that, and the fewest rows that repay it.
pub(crate) const ABREAST: usize = 4;
const BLOCK_BYTES: usize = 12 * 1024;
const LEAST_BLOCK: usize = 24;
/// A row of fewer bytes is moved as two pieces, with no loop.
pub(crate) const SHORT_RUN: usize = 64;

/// Which way values go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    /// Out of the array.
    Load,
    /// Into it.
    Store,
    /// Onto what it holds.
    Add,
}

/// The addresses of an element: its lane's start in the array, its position in that lane, and its value.
#[derive(Clone, Copy)]
pub(crate) struct Cursor(pub(crate) [*mut u8; 3]);

/// An axis, and the bytes that each address of a [`Cursor`] moves along it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step {
    pub(crate) len: usize,
    pub(crate) strides: [isize; 3],
}

impl Step {
    /// Whether this is a row of a few elements of `size` bytes, which has one position and is adjacent on both sides.
    pub(crate) fn is_short_run(self, size: usize) -> bool {
        self.strides == [size as isize, 0, size as isize] && self.len * size < SHORT_RUN
    }
}

impl Cursor {
    #[inline(always)]
    pub(crate) fn moved(self, step: Step, count: usize) -> Self {
        Self(std::array::from_fn(
            #[inline(always)]
            |side| self.0[side].wrapping_offset(step.strides[side].wrapping_mul(count as isize)),
        ))
    }
}

/// Elements to transfer, row by row.
///
/// Every method needs all that they address to be valid and aligned, and what it writes to be its alone.
pub(crate) struct Rectangle {
    pub(crate) first: Cursor,
    pub(crate) rows: Step,
    pub(crate) cols: Step,
    /// The bytes from one position to the next.
    pub(crate) stride: isize,
    /// Where threads share the rows, one that has one position is left out unless that is among these.
    pub(crate) owned: Option<Range<u32>>,
}

/// What loads elements of so many `bytes`. Beside those of the dtypes, it has the usual pixels and points.
pub(crate) fn loader(bytes: usize) -> Option<unsafe fn(&Rectangle)> {
    macro_rules! of_sizes {
        ($($size:literal)+) => {
            match bytes {
                $($size => Some(Rectangle::load::<[u8; $size]>),)+
                _ => None,
            }
        };
    }
    of_sizes!(1 2 3 4 8 12 16 24)
}

pub(crate) fn kernel(how: Transfer, dtype: DType) -> unsafe fn(&Rectangle) {
    match (how, dtype) {
        (Transfer::Load, _) => loader(dtype.itemsize()).unwrap(),
        (Transfer::Store, _) => with_width!(dtype.itemsize(), T => Rectangle::store::<T>),
        (_, DType::Bool) => Rectangle::add_each::<Truth>,
        (_, DType::Float16) => Rectangle::add_each::<f16>,
        (_, DType::BFloat16) => Rectangle::add_each::<bf16>,
        _ => with_wrapping!(dtype, T => Rectangle::add::<T>),
    }
}

/// Fills `target` with the elements at `places`.
///
/// # Safety
/// `source` has an aligned element at each of the places that are used.
#[inline(never)]
pub(crate) unsafe fn gather<T: Copy>(source: *const T, places: &[u32], target: &mut [T]) {
    let ((groups, rest), (targets, last)) = (places[..target.len()].as_chunks::<8>(), target.as_chunks_mut::<8>());
    // SAFETY: the caller's.
    let at = |place: u32| unsafe { *source.add(place as usize) };
    for (target, places) in targets.iter_mut().zip(groups) {
        written_out!(for lane in ..8 => { target[lane] = at(places[lane]) });
    }
    last.iter_mut().zip(rest).for_each(|(target, &place)| *target = at(place));
}

/// Loads rows that all have the same few positions, as when the channels of an image are picked, by one shuffle for as
/// many as lie in a vector on both sides. Returns how many are done, as the last few are left over.
///
/// # Safety
/// As for a [`Rectangle`] of elements of `size` bytes.
#[inline(never)]
pub(crate) unsafe fn load_by_shuffle(first: Cursor, rows: Step, cols: Step, stride: isize, size: usize) -> usize {
    let ([step @ 1..=isize::MAX, 0, pixel @ 1..=16], [0, 4, _], 1..=16) = (rows.strides, cols.strides, stride) else {
        return 0;
    };
    let (Cursor([source, positions, target]), step, pixel) = (first, step as usize, pixel as usize);
    if rows.len < LEAST_SHUFFLED || pixel != cols.len * size {
        return 0;
    }
    // SAFETY: the caller's.
    let place =
        |byte: usize| unsafe { *positions.cast::<u32>().add(byte / size) as usize * stride as usize + byte % size };
    let last = (0..pixel).map(place).fold(0, usize::max);
    if last >= 16 {
        return 0;
    }
    let table = u8x16::from_array(std::array::from_fn(|byte| {
        (byte / pixel).wrapping_mul(step).wrapping_add(place(byte % pixel)) as u8
    }));
    let rows = Extent { len: rows.len, target: pixel as isize, source: step as isize };
    // SAFETY: the caller's.
    unsafe { shuffle_rows(target, source, rows, last + 1, table) }
}

/// A `bool` element, for which adding is `or`.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Truth(u8);

impl std::ops::Add for Truth {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(u8::from(self.0 | other.0 != 0))
    }
}

// SAFETY: every access is to an element that the rectangle addresses, for which the caller vouches.
#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    unsafe fn load<T: Copy>(&self) {
        let (Self { first, rows, cols, stride, .. }, size) = (self, size_of::<T>() as isize);
        // However wide a row is, it brings at most one cache line for each column.
        let row_bytes = rows.strides[0].unsigned_abs().max(rows.strides[2].unsigned_abs());
        let block = rows.len.min(BLOCK_BYTES / row_bytes.min(cols.len.saturating_mul(64)).max(1));
        if cols.strides == [0, 4, size] && rows.strides[1] == 0 && cols.len >= ABREAST && block >= LEAST_BLOCK {
            return self.load_columns::<T>(block);
        }
        if (cols.strides, *stride) == ([0, 4, size], size) {
            for [lane, places, values] in (0..rows.len).map(|row| first.moved(*rows, row).0) {
                let places = slice::from_raw_parts(places.cast(), cols.len);
                gather::<T>(lane.cast(), places, slice::from_raw_parts_mut(values.cast(), cols.len));
            }
            return;
        }
        if cols.is_short_run(size_of::<T>()) {
            return self.load_short_runs(cols.len * size_of::<T>());
        }
        self.visit::<T>(
            |place, value| *value = *place,
            |place, values, len| copy_bytes(values.cast(), place.cast(), len * size_of::<T>()),
        );
    }

    /// For rows that have the same positions: a few of those stay in registers, and go down a `block` of rows.
    #[inline(never)]
    unsafe fn load_columns<T: Copy>(&self, block: usize) {
        let Self { first, rows, cols, stride, .. } = *self;
        for top in (0..rows.len).step_by(block) {
            for col in covering_starts(cols.len, ABREAST) {
                let [mut lane, positions, mut values] = first.moved(rows, top).moved(cols, col).0;
                let offsets: [isize; ABREAST] = unrolled(|n| *positions.cast::<i32>().add(n) as isize * stride);
                for _ in 0..block.min(rows.len - top) {
                    written_out!(for n in ..ABREAST => { *values.cast::<T>().add(n) = *lane.offset(offsets[n]).cast() });
                    (lane, values) = (lane.wrapping_offset(rows.strides[0]), values.wrapping_offset(rows.strides[2]));
                }
            }
        }
    }

    #[inline(never)]
    unsafe fn load_short_runs(&self, bytes: usize) {
        match 1 << bytes.ilog2() {
            32 => self.load_in_two::<[u8x16; 2]>(bytes),
            16 => self.load_in_two::<u8x16>(bytes),
            piece => with_width!(piece, T => self.load_in_two::<T>(bytes)),
        }
    }

    /// Moves each row as a piece from either end. The two may overlap.
    #[inline(never)]
    unsafe fn load_in_two<Piece>(&self, bytes: usize) {
        let (&Self { mut first, rows, stride, .. }, gap) = (self, bytes - size_of::<Piece>());
        for _ in 0..rows.len {
            let [lane, position, value] = first.0;
            let place = lane.offset(*position.cast::<i32>() as isize * stride);
            copy_at::<Piece>(value, place, 0);
            copy_at::<Piece>(value, place, gap);
            first = first.moved(rows, 1);
        }
    }

    unsafe fn store<T: Copy>(&self) {
        self.visit::<T>(
            |place, value| *place = *value,
            |place, values, len| copy_bytes(place.cast(), values.cast(), len * size_of::<T>()),
        );
    }

    unsafe fn add<T: Number>(&self) {
        self.visit::<T>(
            |place, value| *place = (T::Vector::splat(*place) + T::Vector::splat(*value)).lane(0),
            |place, values, len| {
                update(slice::from_raw_parts_mut(place, len), slice::from_raw_parts(values, len), |sum, more| {
                    sum + more
                });
            },
        );
    }

    /// For the types that have no vectors.
    unsafe fn add_each<T: Copy + std::ops::Add<Output = T>>(&self) {
        let each = |place: *mut T, value: *mut T| *place = *place + *value;
        self.visit::<T>(each, |place, value, len| (0..len).for_each(|col| each(place.add(col), value.add(col))));
    }

    /// A bit for each of up to 32 rows from `start` on that is to be moved. A branch for each would be hard to predict.
    #[inline(never)]
    unsafe fn owned_rows(&self, start: usize) -> u32 {
        let count = 32.min(self.rows.len - start);
        let Some(owned) = &self.owned else { return u32::MAX >> (32 - count) };
        let (mut position, mut marks) = (self.first.moved(self.rows, start).0[1], 0);
        for row in 0..count {
            marks |= u32::from((*position.cast::<u32>()).wrapping_sub(owned.start) < owned.end - owned.start) << row;
            position = position.wrapping_offset(self.rows.strides[1]);
        }
        marks
    }

    /// Calls `run` on each row that is adjacent on both sides, or else `each` on every element.
    #[inline(always)]
    unsafe fn visit<T>(&self, each: impl Fn(*mut T, *mut T), run: impl Fn(*mut T, *mut T, usize)) {
        let Self { first, rows, cols, stride, .. } = *self;
        let size = size_of::<T>() as isize;
        let [lane_step, position_step, value_step] = cols.strides;
        if position_step != 0 {
            for [mut lane, mut position, mut value] in (0..rows.len).map(|row| first.moved(rows, row).0) {
                let end = position.wrapping_offset(position_step * cols.len as isize);
                while position != end {
                    each(lane.offset(*position.cast::<i32>() as isize * stride).cast(), value.cast());
                    lane = lane.wrapping_offset(lane_step);
                    (position, value) = (position.wrapping_offset(position_step), value.wrapping_offset(value_step));
                }
            }
            return;
        }
        for start in (0..rows.len).step_by(32) {
            let mut marks = self.owned_rows(start);
            while marks != 0 {
                let [lane, position, value] = first.moved(rows, start + marks.trailing_zeros() as usize).0;
                let place = lane.offset(*position.cast::<i32>() as isize * stride);
                if lane_step == size && value_step == size {
                    run(place.cast(), value.cast(), cols.len);
                } else {
                    for col in 0..cols.len as isize {
                        each(place.offset(col * lane_step).cast(), value.offset(col * value_step).cast());
                    }
                }
                marks &= marks - 1;
            }
        }
    }
}
