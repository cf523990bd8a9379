//! Copies a rectangle of elements between any two pairs of strides.

mod channels;
mod listed;
mod order;
mod pixels;
mod repeats;
mod run;
mod stacks;
mod strips;
mod tables;
mod transpose;

pub(crate) use channels::{join_planes, shuffle_rows, shuffle_table};
pub(crate) use pixels::LEAST_SIDE;
pub(crate) use strips::{Strip, join_strips};
pub(crate) use transpose::{BLOCK_ROWS, CACHE_WAYS, collides, is_nearly_round, shares_one_set};

use std::array::from_fn;

use self::listed::copy_listed;
use self::order::{arrange, widen};
use self::repeats::copy_and_repeat;
use self::tables::Tables;
use crate::buffer::is_host_slow;
use crate::dtype::with_width;
use crate::kernels::fold::Group;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, inlined, swizzle, u8x16, u16x8, u32x4, u64x2, unrolled, written_out};

/// From this many bytes up, the host's own copy repays the call to it.
pub(crate) const HOST_COPY_FROM: usize = 1024;
/// The fewest elements in a row that repay the tables of [`Rectangle::gather_close`].
const GATHER_FROM: usize = 48;
/// The fewest short rows that repay a second loop for the first and the last.
const SPILLED_FROM: usize = 16;

/// One axis of a copy, with strides in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) len: usize,
    pub(crate) target: isize,
    pub(crate) source: isize,
}

impl Extent {
    pub(crate) const UNIT: Extent = Extent { len: 1, target: 0, source: 0 };

    /// The same axis of the copy back.
    #[inline(always)]
    pub(crate) fn reversed(self) -> Self {
        Self { target: self.source, source: self.target, ..self }
    }

    /// `len` places along this axis, `step` elements apart.
    #[inline(always)]
    fn in_steps(self, step: usize, len: usize) -> Self {
        Self { len, target: self.target.wrapping_mul(step as isize), source: self.source.wrapping_mul(step as isize) }
    }

    /// Whether a step along this axis goes just past the end of `inner`, on both sides.
    pub(crate) fn follows(self, inner: Self) -> bool {
        let whole = inner.in_steps(inner.len, 1);
        (self.target, self.source) == (whole.target, whole.source)
    }

    /// How many places have so many `bytes` of later ones after them, on both sides. The strides are positive.
    #[inline(always)]
    fn followed_by(self, bytes: usize) -> usize {
        self.len.saturating_sub(bytes.div_ceil(self.target.min(self.source) as usize))
    }
}

/// Calls a method with the vector of elements of `$size` bytes, and its lanes.
macro_rules! by_size {
    ($size:expr, $rectangle:ident.$method:ident($($argument:expr),*)) => {
        match $size {
            1 => $rectangle.$method::<u8x16, 16>($($argument),*),
            2 => $rectangle.$method::<u16x8, 8>($($argument),*),
            4 => $rectangle.$method::<u32x4, 4>($($argument),*),
            _ => $rectangle.$method::<u64x2, 2>($($argument),*),
        }
    };
}

use by_size;

/// Copies one `T`, of up to four vectors, that lies `offset` bytes on.
///
/// # Safety
/// As for [`copy_bytes`].
#[inline(always)]
pub(super) unsafe fn copy_at<T>(target: *mut u8, source: *const u8, offset: usize) {
    // SAFETY: the caller's.
    unsafe {
        let (target, source) = (target.add(offset), source.add(offset));
        if size_of::<T>() < 16 {
            target.cast::<T>().write_unaligned(source.cast::<T>().read_unaligned());
        }
        // LLVM would store them from the last down, which is slow where they straddle cache lines.
        written_out!(for vector in ..size_of::<T>() / 16 => {
            u8x16::read(source.add(16 * vector)).write(target.add(16 * vector));
        });
    }
}

/// Copies `len` bytes, without a call to the host where they are few.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline]
pub(crate) unsafe fn copy_bytes(target: *mut u8, source: *const u8, len: usize) {
    // SAFETY: each piece lies within `len` bytes; the last may overlap the one before it.
    unsafe {
        match len {
            0 => {}
            1..4 => [0, len / 2, len - 1].into_iter().for_each(|offset| copy_at::<u8>(target, source, offset)),
            4..8 => [0, len - 4].into_iter().for_each(|offset| copy_at::<u32>(target, source, offset)),
            8..16 => [0, len - 8].into_iter().for_each(|offset| copy_at::<u64>(target, source, offset)),
            HOST_COPY_FROM.. if !is_host_slow() => target.copy_from_nonoverlapping(source, len),
            _ => {
                let groups = len / 64;
                for group in 0..groups {
                    copy_at::<[u8x16; 4]>(target, source, group * 64);
                }
                for index in 4 * groups..len / 16 {
                    copy_at::<u8x16>(target, source, index * 16);
                }
                copy_at::<u8x16>(target, source, len - 16);
            }
        }
    }
}

/// Copies the elements of `size` bytes that `extents` span, which it may reorder.
///
/// # Safety
/// The source's elements, and all bytes between them, are readable. The target's are writable, and distinct
/// from the source's and from each other. Both are aligned to `size`.
pub(crate) unsafe fn copy(size: usize, target: *mut u8, source: *const u8, extents: &mut [Extent]) {
    let (size, extents) = widen(size, target.addr() | source.addr(), extents);
    if extents.len() > 2 && unsafe { copy_and_repeat(size, target, source, extents) } {
        return;
    }
    let has_choices = extents.len() > 2 || matches!(extents, [rows, cols] if rows.follows(*cols));
    let extents = if has_choices { arrange(size, extents) } else { extents };
    // SAFETY, for all: the caller's.
    if extents.len() > 2
        && unsafe { Tables::transpose(size, target, source, extents) || copy_listed(size, target, source, extents) }
    {
        return;
    }
    unsafe { copy_in_order(size, target, source, extents) }
}

/// The last two extents are those of a rectangle.
unsafe fn copy_in_order(size: usize, target: *mut u8, source: *const u8, extents: &[Extent]) {
    let (rows, cols) = match *extents {
        [] => (Extent::UNIT, Extent::UNIT),
        [cols] => (Extent::UNIT, cols),
        [rows, cols] => (rows, cols),
        // SAFETY: the caller's.
        [outer, rows, cols] => return unsafe { Rectangle { target, source, rows, cols }.copy_stack(size, outer) },
        [outer, ref inner @ ..] => {
            for index in 0..outer.len as isize {
                // SAFETY: this is a part of the caller's elements.
                unsafe {
                    copy_in_order(size, target.offset(index * outer.target), source.offset(index * outer.source), inner)
                }
            }
            return;
        }
    };
    // SAFETY: the caller's.
    unsafe { Rectangle { target, source, rows, cols }.copy_as(size) }
}

/// Elements that meet the conditions of [`copy`], which is the safety of every method.
///
/// Each fast path does what it can and returns the rest.
#[derive(Clone, Copy)]
struct Rectangle {
    target: *mut u8,
    source: *const u8,
    rows: Extent,
    cols: Extent,
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    #[inline(always)]
    fn at(&self, row: usize, col: usize) -> (*mut u8, *const u8) {
        let (row, col) = (row as isize, col as isize);
        let target = self.target.wrapping_offset(row * self.rows.target + col * self.cols.target);
        (target, self.source.wrapping_offset(row * self.rows.source + col * self.cols.source))
    }

    /// The part from `row` and `col` on.
    fn from(&self, row: usize, col: usize) -> Self {
        let (target, source) = self.at(row, col);
        let rows = Extent { len: self.rows.len - row, ..self.rows };
        Self { target, source, rows, cols: Extent { len: self.cols.len - col, ..self.cols } }
    }

    fn swapped(self) -> Self {
        Self { rows: self.cols, cols: self.rows, ..self }
    }

    fn upside_down(self) -> Self {
        let Extent { len, target, source } = self.rows;
        Self { rows: Extent { len, target: -target, source: -source }, ..self.from(len - 1, 0) }
    }

    /// Whether a vector that is written past the end of a row spills only into the rows that follow.
    fn target_is_dense(&self) -> bool {
        self.rows.target == self.cols.len as isize * self.cols.target
    }

    #[inline(never)]
    unsafe fn copy_as(self, size: usize) {
        by_size!(size, self.copy())
    }

    #[inline(never)]
    unsafe fn copy<V: Vector, const LANES: usize>(mut self) {
        let size = size_of::<V::Lane>() as isize;
        if self.rows.target == size && self.cols.target != size {
            self = self.swapped();
        }
        if self.cols.target != size {
            return self.copy_each::<V::Lane>();
        }
        if self.cols.len <= LANES {
            self = self.shuffle_pixels(size as usize);
        }
        if self.rows.source == -size && self.cols.source.abs() > size {
            self = self.upside_down();
        }
        let Self { rows, cols, .. } = self;
        if self.repeats_one_row(size as usize) {
            return self.replicate_first_row(size as usize, Extent::UNIT);
        } else if cols.source == size {
            return self.copy_rows(cols.len * size as usize);
        } else if cols.source == -size && cols.len >= LANES {
            return self.reverse_rows(size as usize);
        } else if cols.source == 0 && cols.len >= LANES {
            return self.fill_rows::<V>();
        } else if cols.source == 0 && rows.source == 0 {
            let row = V::splat(*self.source.cast());
            return Self { source: std::ptr::from_ref(&row).cast(), ..self }.copy_rows(cols.len * size as usize);
        } else if rows.source == size && rows.len > 1 {
            self = self.transpose::<V, LANES>();
        }
        if LANES <= 4 && self.cols.len >= 4 * LANES {
            return self.gather_lanes::<V, LANES>();
        }
        if (2 * size..=4 * size).contains(&cols.source.abs()) && self.cols.len >= GATHER_FROM {
            self = self.gather_close(size as usize);
        }
        self.copy_each::<V::Lane>();
    }

    #[inline(never)]
    unsafe fn copy_each<T: Copy>(self) {
        let this = if self.cols.len < self.rows.len.min(8) { self.swapped() } else { self };
        for row in 0..this.rows.len {
            let (mut target, mut source) = this.at(row, 0);
            let Extent { len, target: to, source: from } = this.cols;
            // A step for each element would hold the loop to one a cycle.
            let mut next = inlined(
                #[inline(always)]
                |count: isize| {
                    for n in 0..count {
                        target
                            .offset(n * to)
                            .cast::<T>()
                            .write_unaligned(source.offset(n * from).cast::<T>().read_unaligned());
                    }
                    (target, source) = (target.wrapping_offset(count * to), source.wrapping_offset(count * from));
                },
            );
            for _ in 0..len / 4 {
                next(4);
            }
            for _ in 0..len % 4 {
                next(1);
            }
        }
    }

    /// Whether a dense target gets the same row again and again.
    fn repeats_one_row(&self, size: usize) -> bool {
        self.rows.source == 0 && self.rows.len > 2 && self.cols.target == size as isize && self.target_is_dense()
    }

    /// Copies that row and doubles it until the target is full, in this matrix and the like ones along `batch`.
    #[inline(never)]
    unsafe fn replicate_first_row(self, size: usize, batch: Extent) {
        copy_in_order(size, self.target, self.source, &[batch, self.cols]);
        let (mut filled, total) = (self.rows.target as usize, self.rows.target as usize * self.rows.len);
        let copied = Self { source: self.target, rows: Extent { source: batch.target, ..batch }, ..self };
        while filled < total {
            Self { target: self.target.add(filled), ..copied }.copy_rows(filled.min(total - filled));
            filled *= 2;
        }
    }

    #[inline(never)]
    unsafe fn copy_rows(mut self, row_bytes: usize) {
        let Extent { len, target, source } = self.rows;
        let may_spill = target == row_bytes as isize && source.unsigned_abs() >= row_bytes && len >= SPILLED_FROM;
        if may_spill && (3..16).contains(&row_bytes) {
            // One piece that is too long moves a row, and the next row mends its end. The outer two have no neighbour.
            let inner = Self { rows: Extent { len: len - 2, ..self.rows }, cols: Extent::UNIT, ..self.from(1, 0) };
            match row_bytes {
                ..=4 => inner.copy_each::<u32>(),
                5..=8 => inner.copy_each::<u64>(),
                _ => inner.copy_each::<u8x16>(),
            }
            self.rows = self.rows.in_steps(len - 1, 2);
        }
        if (1..128).contains(&row_bytes) {
            // A short row is one piece of a power of two, or two that overlap.
            let piece = 1 << row_bytes.ilog2();
            let gap = row_bytes - piece;
            return match piece {
                64 => self.copy_in_two::<[u8x16; 4]>(gap),
                32 => self.copy_in_two::<[u8x16; 2]>(gap),
                16 => self.copy_in_two::<u8x16>(gap),
                _ => with_width!(piece, T => self.copy_in_two::<T>(gap)),
            };
        }
        if (128..HOST_COPY_FROM).contains(&row_bytes) {
            return self.copy_in_lines(row_bytes);
        }
        for (target, source) in (0..self.rows.len).map(|row| self.at(row, 0)) {
            copy_bytes(target, source, row_bytes);
        }
    }

    /// For rows of more than a cache line. The last two vectors of each step back to end with it.
    #[inline(never)]
    unsafe fn copy_in_lines(self, row_bytes: usize) {
        let Self { mut target, mut source, rows, .. } = self;
        let (grouped, last) = ((row_bytes - 1) / 64 * 64, row_bytes - 32);
        for _ in 0..rows.len {
            let mut at = 0;
            loop {
                copy_at::<[u8x16; 4]>(target, source, at);
                at += 64;
                if at == grouped {
                    break;
                }
            }
            if grouped < last {
                copy_at::<[u8x16; 2]>(target, source, grouped);
            }
            copy_at::<[u8x16; 2]>(target, source, last);
            (target, source) = (target.wrapping_offset(rows.target), source.wrapping_offset(rows.source));
        }
    }

    /// For rows of one `T` and `gap` more bytes.
    #[inline(never)]
    unsafe fn copy_in_two<T: Copy>(self, gap: usize) {
        let Self { mut target, mut source, rows, .. } = self;
        if gap == 0 && size_of::<T>() <= 8 {
            return Self { cols: Extent::UNIT, ..self }.copy_each::<T>();
        }
        for _ in 0..rows.len {
            copy_at::<T>(target, source, 0);
            copy_at::<T>(target, source, gap);
            (target, source) = (target.wrapping_offset(rows.target), source.wrapping_offset(rows.source));
        }
    }

    /// For rows of at least a vector.
    #[inline(never)]
    unsafe fn fill_rows<V: Vector>(self) {
        if self.cols.len <= 2 * V::LANES { self.fill_in_pieces::<V, 1>() } else { self.fill_in_pieces::<V, 2>() }
    }

    /// Writes `N` vectors at each end of each row, and between them unless `N` is 1.
    #[inline(always)]
    unsafe fn fill_in_pieces<V: Vector, const N: usize>(self) {
        let Self { mut target, mut source, rows, cols } = self;
        let last = cols.len * size_of::<V::Lane>() - 16 * N;
        for _ in 0..rows.len {
            let (piece, mut at) = ([V::splat(*source.cast()); N], 16 * N);
            let fill = |at: usize| target.add(at).cast::<[V; N]>().write_unaligned(piece);
            fill(0);
            while N > 1 && at < last {
                fill(at);
                at += 16 * N;
            }
            fill(last);
            (target, source) = (target.wrapping_offset(rows.target), source.wrapping_offset(rows.source));
        }
    }

    /// For a source that walks backwards along rows of at least a vector. It is read forwards, which streams better.
    #[inline(never)]
    unsafe fn reverse_rows(self, size: usize) {
        let Self { mut target, mut source, rows, cols } = self;
        let table = shuffle_table(size, 16, [0, cols.source], (16 - size) as isize);
        let last = cols.len * size - 16;
        for _ in 0..rows.len {
            let (first, mut at) = (source.sub(16 - size + last), 0);
            let reverse = |at: usize| swizzle(u8x16::read(first.add(at)), table).write(target.add(last - at));
            while at < last {
                reverse(at);
                at += 16;
            }
            reverse(last);
            (target, source) = (target.wrapping_offset(rows.target), source.wrapping_offset(rows.source));
        }
    }

    /// For rows of at least four wide elements, at any stride in the source: loads each into its lane.
    #[inline(never)]
    unsafe fn gather_lanes<V: Vector, const LANES: usize>(self) {
        let stride = self.cols.source;
        for row in 0..self.rows.len {
            let (target, source) = self.at(row, 0);
            let mut group = Group::new(Rows::new(source.cast_mut(), stride), self.cols.len, 4);
            loop {
                let lanes: [V::Lane; 4] = unrolled(|lane| *group.start.offset(lane as isize * stride).cast());
                written_out!(for part in ..4 / LANES => {
                    V::load(&lanes[part * LANES..]).write(target.add(group.first * size_of::<V::Lane>() + 16 * part));
                });
                if !group.advance() {
                    break;
                }
            }
        }
    }

    /// For a source that steps by two to four narrow elements, either way: picks each vector out of adjacent ones.
    #[inline(never)]
    unsafe fn gather_close(self, size: usize) -> Self {
        let (stride, lanes) = (self.cols.source, 16 / size);
        let lowest = stride.min(0) * (lanes as isize - 1);
        let places = shuffle_table(size, 16, [0, stride], -lowest);
        let tables: [u8x16; 4] = from_fn(|index| places - u8x16::splat(16 * index as u8));
        // Loads reach up to one step past a vector's highest element, so the highest of a row is left over.
        let first = usize::from(stride < 0);
        let vectors = (self.cols.len - 1) / lanes;
        for row in 0..self.rows.len {
            let (target, source) = self.at(row, first);
            let gather = inlined(
                #[inline(always)]
                |loads: usize| {
                    for index in 0..vectors {
                        let source = source.offset(lowest + (index * lanes) as isize * stride);
                        let pick = |load: usize| swizzle(u8x16::read(source.add(16 * load)), tables[load]);
                        let mut vector = pick(0);
                        for load in 1..loads {
                            vector |= pick(load);
                        }
                        vector.write(target.add(16 * index));
                    }
                },
            );
            match stride.unsigned_abs() / size {
                2 => gather(2),
                3 => gather(3),
                _ => gather(4),
            }
            let (target, source) = self.at(row, 0);
            copy_bytes(target, source, size);
        }
        self.from(0, first + vectors * lanes)
    }
}
