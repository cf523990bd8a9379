//! Copies many pieces into a new array, a block of its rows at a time.
//!
//! One piece after another would take a pass over the array for each where they share cache lines, and a plan for each
//! where they are small.

use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::error::Result;
use crate::kernels::kernel::CHUNK;
use crate::kernels::strided::{self, Extent};
use crate::parallel::{self, part_start};
use crate::sweep::Sweep;

/// The bytes in a block, which stays in cache until all its pieces have come.
const BLOCK_BYTES: usize = 64 * 1024;
/// The fewest bytes that repay a call to copy them.
const LEAST_COPY: usize = 2048;
/// The work of a copy for each byte, and for each row of a piece, in the units of [`parallel::threads_for`].
const BYTE_WORK: u64 = 2;
const ROW_WORK: u64 = 16;
/// The most extents of a piece, beside that of the rows.
const MOST_INNER: usize = 3;

/// Copies that wait to be done together. Each has a part of every row.
pub(crate) struct Pieces {
    list: Vec<Piece>,
    /// How many axes number the rows, and how many rows they make.
    lead: usize,
    height: usize,
    bytes: usize,
}

struct Piece {
    target: *mut u8,
    source: *const u8,
    /// Those in use start with that of the rows.
    extents: [Extent; 1 + MOST_INNER],
    count: usize,
    keeps_source: NDArray,
}

// SAFETY: threads use only the pointers, and each block has its own elements of the targets.
unsafe impl Sync for Piece {}

impl Pieces {
    /// With room for so many pieces, whose first axes are these `rows`.
    pub(crate) fn new(rows: &[usize], room: usize) -> Result<Self> {
        Ok(Self { list: try_with_capacity(room)?, lead: rows.len(), height: rows.iter().product(), bytes: 0 })
    }

    /// Adds the copy of `source` to the elements at `target`, which have its dtype, this `shape` and these `strides`.
    ///
    /// Returns false, having done nothing, if there is no room, or if the piece needs a plan of its own.
    ///
    /// # Safety
    /// The source broadcasts to them, and has none of them. They are part of a new array, which outlives [`Self::copy`].
    pub(crate) unsafe fn add(&mut self, target: *mut u8, shape: &[usize], strides: &[isize], source: &NDArray) -> bool {
        if self.is_full() {
            return false;
        }
        let (size, extents) = (source.itemsize() as isize, [Extent::UNIT; 1 + MOST_INNER]);
        let mut piece = Piece { target, source: source.origin(), extents, count: 1, keeps_source: source.clone() };
        for (axis, &len) in shape.iter().enumerate().filter(|&(_, &len)| len != 1) {
            let from = source.layout().broadcast_stride(axis, shape.len());
            if len == 0
                || !piece.extend(Extent { len, target: strides[axis] * size, source: from * size }, axis < self.lead)
            {
                return false;
            }
        }
        self.bytes += shape.iter().product::<usize>() * size as usize;
        self.list.push(piece);
        true
    }

    pub(crate) fn is_full(&self) -> bool {
        self.list.len() == self.list.capacity()
    }

    /// Does the copies, and forgets them. If they go `in_order`, one may read what an earlier one wrote in its row.
    pub(crate) fn copy(&mut self, in_order: bool) {
        let Self { list: ref pieces, height, bytes, .. } = *self;
        let Some(size) = pieces.first().map(|piece| piece.keeps_source.itemsize()) else { return };
        let (count, row_bytes) = (pieces.len(), bytes / height);
        let threads = parallel::threads_for(bytes as u64 * BYTE_WORK + (height * count) as u64 * ROW_WORK);
        let least_rows = if in_order { 1 } else { LEAST_COPY / (row_bytes / count) };
        let even = |parts: usize, most: usize| parts.next_multiple_of(threads).min(most);
        let down = height.div_ceil(least_rows.max(BLOCK_BYTES / row_bytes).max(1));
        let across = if in_order { 1 } else { (bytes / down / BLOCK_BYTES).clamp(1, count) };
        let (down, across) = if across > down { (down, even(across, count)) } else { (even(down, height), across) };

        let is_plane = |(index, piece): (usize, &Piece)| {
            let is_next = piece.target == pieces[0].target.wrapping_add(index * size);
            is_next && piece.count == 1 && piece.extents[0].source == size as isize
        };
        let are_planes = !in_order && count > 1 && pieces.iter().enumerate().all(is_plane);
        // Channels go a vector of pixels at a time.
        let grain = if are_planes { CHUNK } else { 1 };
        let top = |band: usize| height.min(grain * part_start(band, height.div_ceil(grain), down));
        let sweep = Sweep::new(down * across, threads, bytes as u64);
        parallel::for_each_store(down * across, threads, |claimed| {
            let block = sweep.task(claimed);
            let (band, group) = (block / across, block % across);
            let pieces = &pieces[part_start(group, count, across)..part_start(group + 1, count, across)];
            let (mut first, end) = (top(band), top(band + 1));
            // SAFETY, for both: that of `add`.
            if are_planes {
                let plane = |channel: usize| pieces[channel].source.wrapping_add(first * size);
                let pixels = Extent { len: end - first, ..pieces[0].extents[0] };
                first += unsafe { strided::join_planes(size, pieces[0].row(first).0, pixels, pieces.len(), &plane) };
            }
            for piece in pieces.iter().filter(|_| first < end) {
                let ((target, source), mut extents) = (piece.row(first), piece.extents);
                extents[0].len = end - first;
                let used = usize::from(end - first == 1)..piece.count;
                unsafe { strided::copy(size, target, source, &mut extents[used]) };
            }
        });
        self.list.clear();
        self.bytes = 0;
    }
}

impl Piece {
    /// Takes in the next axis, if the rows still have one stride and there is an extent for it.
    fn extend(&mut self, mut next: Extent, numbers_rows: bool) -> bool {
        if next.target < 0 {
            self.target = self.target.wrapping_offset(next.target * (next.len as isize - 1));
            self.source = self.source.wrapping_offset(next.source * (next.len as isize - 1));
            (next.target, next.source) = (-next.target, -next.source);
        }
        let last = &mut self.extents[self.count - 1];
        if (numbers_rows || self.count > 1) && (last.len == 1 || last.follows(next)) {
            *last = Extent { len: last.len * next.len, ..next };
        } else if numbers_rows || self.count > MOST_INNER {
            return false;
        } else {
            (self.extents[self.count], self.count) = (next, self.count + 1);
        }
        true
    }

    /// Where this row starts on both sides.
    fn row(&self, row: usize) -> (*mut u8, *const u8) {
        let Extent { target, source, .. } = self.extents[0];
        (self.target.wrapping_offset(row as isize * target), self.source.wrapping_offset(row as isize * source))
    }
}
