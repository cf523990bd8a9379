//! The blocked product of two matrices.
//!
//! `b` is packed into panels, four vectors wide, and one panel stays in the first-level cache while
//! rows of `a` stream past it from where they lie. A task is a block of `c`. A thread keeps its packed
//! panels from one task to the next, so tasks can be small and threads never wait for each other.
//!
//! A matrix times its own transpose is computed up to the diagonal, and mirrored.
//!
//! Only the depth of a pass decides how a sum is rounded, and it depends on the shape alone.

use std::ops::Range;

use super::micro::{PANEL_VECTORS, Strip};
use super::product::{Batch, Finish, Product, Sums};
use super::{Factor, Kernels, Matrix, Scratch, piece, shallow};
use crate::error::Result;
use crate::parallel::{self, Theft};

/// The most columns of `a` in one pass. A panel of this depth takes 24 KiB.
pub(crate) const PASS_DEPTH: usize = 384;
/// The same where few panels meet each row of `a`: reading it in long runs then counts for more than the cache.
const NARROW_PASS_DEPTH: usize = 2048;
/// The most that one thread keeps packed, in bytes.
const PACKED_BYTES: usize = 512 * 1024;
const BLOCK_PANELS: usize = 16;
const BLOCK_ROWS: usize = 128;
/// The vectors in a block of a shallow product. Writing `c` bounds it, so it is wide rather than tall.
const SHALLOW_BLOCK: usize = 2048;
/// How many times as wide it may be where its panels are so shallow that they fit the cache even then.
const MOST_WIDENING: usize = 4;
/// A shallower sum takes less time than to mirror it.
const LEAST_MIRRORED_DEPTH: usize = 24;
const _: () = assert!(LEAST_MIRRORED_DEPTH > shallow::MOST_DEPTH);
/// How many tasks each thread should get, so that a late or slow one delays little.
const TASKS_PER_THREAD: usize = 6;
/// Threads that split each row of `c` take each other's cache lines, and those that have bands of whole rows each pack
/// all of `b`. Up to this many of its elements for each row of a band, the packing costs less.
const PACKED_FOR_A_ROW: usize = 128;
/// The fewest rows that a thread or a task is given for the sake of sharing.
const LEAST_SHARED_ROWS: usize = 16;

/// How a product is cut up.
#[derive(Clone, Copy)]
struct Blocking {
    /// The most rows and columns of `c` in one task.
    rows: usize,
    columns: usize,
    /// Into how many bands the rows of each `c` are cut, one for each thread, and the blocks down each.
    bands: usize,
    in_band: usize,
    pass_depth: usize,
    /// How many rows of `b` are packed at once: whole passes.
    packed_depth: usize,
}

impl Blocking {
    fn new<T: Factor>(product: &Product<'_, T>, batch_len: usize, threads: usize, is_plain: bool) -> Self {
        let (m, depth, n) = (product.c.rows, product.a.columns, product.c.columns);
        let even = |total: usize, most: usize| total.div_ceil(total.div_ceil(most));
        let all_panels = n.div_ceil(panel_width::<T>());
        let is_narrow = is_plain && all_panels <= 2 && product.a.column_stride == 1;
        let pass_depth = even(depth, if is_narrow { NARROW_PASS_DEPTH } else { PASS_DEPTH });
        let fitting_panels = PACKED_BYTES / (16 * PANEL_VECTORS) / depth;
        let keeps_panels = m > BLOCK_ROWS && fitting_panels >= 2;
        let mut panels = all_panels.min(if keeps_panels { fitting_panels.min(BLOCK_PANELS) } else { 4 });
        // Panels that cannot be kept are packed by every task, so it takes more rows to repay them.
        let mut rows = if keeps_panels { BLOCK_ROWS } else { 2 * BLOCK_ROWS };
        if depth <= shallow::MOST_DEPTH {
            rows = SHALLOW_BLOCK / n.div_ceil(T::LANES).min(BLOCK_PANELS * PANEL_VECTORS);
            // Sums that are gathered first have to fit the cache too.
            let widening = if is_plain && product.c.column_stride == 1 { shallow::MOST_DEPTH / depth } else { 1 };
            panels = all_panels.min(BLOCK_PANELS * widening.min(MOST_WIDENING));
        }
        let has_bands = !batch_len.is_multiple_of(threads)
            && batch_len < 4 * threads
            && m / threads >= LEAST_SHARED_ROWS.max(depth.saturating_mul(n) / PACKED_FOR_A_ROW)
            && !is_mirrored(product);
        let bands = if has_bands { threads } else { 1 };
        // The tasks that each band of each `c` should make.
        let wanted = (threads / bands * TASKS_PER_THREAD).div_ceil(batch_len);
        if has_bands {
            if depth > pass_depth && !keeps_panels {
                panels = panels.min(all_panels.div_ceil(wanted));
            }
        } else if threads > 1 {
            // Threads that take different columns do not pack the same panels.
            let shares = threads.div_ceil(batch_len);
            panels = panels.min(all_panels.div_ceil(shares).max(4));
            if !keeps_panels {
                panels = panels.min(all_panels.div_ceil(wanted.div_ceil(m.div_ceil(rows))));
            }
        }
        if threads > 1 {
            rows = rows.min((m / bands).div_ceil(wanted.div_ceil(all_panels.div_ceil(panels))).max(LEAST_SHARED_ROWS));
        }
        let in_band = m.div_ceil(bands * rows);
        Self {
            rows: m.div_ceil(bands * in_band).next_multiple_of(4),
            bands,
            in_band,
            columns: even(all_panels, panels) * panel_width::<T>(),
            pass_depth,
            packed_depth: if keeps_panels { depth } else { pass_depth },
        }
    }
}

/// Whether half of `c` is computed, and copied to the other half.
fn is_mirrored<T: Factor>(product: &Product<'_, T>) -> bool {
    product.a.columns >= LEAST_MIRRORED_DEPTH && product.is_symmetric()
}

pub(super) const fn panel_width<T: Factor>() -> usize {
    PANEL_VECTORS * T::LANES
}

/// Roughly the cycles that `product` takes as it stands. Its transpose may take fewer.
#[inline(never)]
pub(super) fn cost<T: Factor>(product: &Product<'_, T>) -> f32 {
    let Product { a, b, c, .. } = product;
    let copy = |of: &Matrix<'_, T>| match (of.row_stride, of.column_stride) {
        (_, 1) => 1.5 / T::LANES as f32,
        (1, _) => 3.0 / T::LANES as f32,
        _ => 2.0,
    };
    let vectors = c.columns.div_ceil(T::LANES);
    let per_step = (vectors / PANEL_VECTORS) as f32 * 2.0 + [0.0, 0.8, 1.1, 1.6][vectors % PANEL_VECTORS];
    let (m, depth, n) = (c.rows as f32, a.columns as f32, c.columns as f32);
    let staging = if a.column_stride == 1 { 0.0 } else { copy(a) * m * depth * (1.0 + n / 128.0) };
    let writing = if c.column_stride == 1 { 0.0 } else { 1.5 * copy(c) * m * n };
    c.rows.next_multiple_of(2) as f32 * depth * per_step + copy(b) * depth * n + staging + writing
}

/// How many threads the tiles of `batch` repay.
#[inline(never)]
pub(super) fn threads_for<T: Factor>(batch: &Batch<'_, T>) -> usize {
    let Product { a, c, .. } = batch.first;
    // Packing and writing cost about as much as a few more rows, columns and steps.
    let [m, depth, n] = [c.rows, a.columns, c.columns].map(|len| len as u64);
    let work = batch.len() as u64 * ((m + 4) * (n + 4)).saturating_mul(depth + 8).min(1 << 30);
    parallel::threads_for(work * size_of::<T>() as u64 * 5 / 8)
}

/// Computes a batch whose matrices are not empty.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>, kernels: &Kernels<T>, finish: Option<Finish<'_, T>>) -> Result<()> {
    let Product { a, bias, c, .. } = batch.first;
    let threads = threads_for(batch);
    let blocking = Blocking::new(&batch.first, batch.len(), threads, finish.is_none());
    let Blocking { rows, columns, bands, in_band, pass_depth, packed_depth } = blocking;
    let column_blocks = c.columns.div_ceil(columns);
    let tasks = batch.len() * bands * column_blocks * in_band;
    let threads = threads.min(tasks);

    let packed_len = packed_depth * columns.min(c.columns.next_multiple_of(T::LANES));
    let writes_directly = finish.is_none() && c.column_stride == 1 && bias.is_none_or(|bias| bias.column_stride == 1);
    let sums_len = rows
        * match writes_directly {
            false => gathered_stride::<T>(columns),
            true if a.columns > pass_depth => columns,
            true => panel_width::<T>(),
        };
    let staged_len = if a.column_stride == 1 { 0 } else { rows * pass_depth };
    let mut scratch = Scratch::<T>::for_threads(threads, packed_len + sums_len + staged_len)?;
    let workers = scratch.parts(threads).into_iter().map(|room| {
        let (packed, room) = room.split_at_mut(packed_len);
        let (sums, staged) = room.split_at_mut(sums_len);
        Worker { blocking, kernels, finish, writes_directly, packed, packed_from: [0; 3], sums, staged }
    });
    // Writing `c` bounds a shallow product.
    let theft = if a.columns <= shallow::MOST_DEPTH { Theft::Costly } else { Theft::Cheap };
    parallel::for_each_minding(theft, &mut workers.collect::<smallvec::SmallVec<[_; 4]>>(), tasks, |worker, task| {
        let (column_block, band) = (task / in_band % column_blocks, task / in_band / column_blocks);
        let row_block = band % bands * in_band + task % in_band;
        let top = |block: usize| c.rows.min(4 * parallel::part_start(block, c.rows.div_ceil(4), bands * in_band));
        let (rows, columns) = (top(row_block)..top(row_block + 1), piece(column_block, columns, c.columns));
        // SAFETY: each task has its own block of a `c`, or its own part of that and the mirror image, and
        // `Batch::new` lets us write those.
        unsafe { worker.compute(&batch.get(band / bands), rows, columns) };
    });
    Ok(())
}

/// From one row to the next, where a block's sums are gathered. A gap keeps long rows out of each other's cache sets.
fn gathered_stride<T: Factor>(columns: usize) -> usize {
    columns.next_multiple_of(T::LANES) + if columns > 3 * panel_width::<T>() { panel_width::<T>() } else { 0 }
}

/// What one thread works with, on cache lines of its own.
#[repr(align(64))]
struct Worker<'a, T> {
    blocking: Blocking,
    kernels: &'a Kernels<T>,
    finish: Option<Finish<'a, T>>,
    /// Whether whole panels go straight to `c`. If not, a block is gathered, so that `c` is written in long runs.
    writes_directly: bool,
    packed: &'a mut [T],
    /// The address and the shape of the block of `b` that is in `packed`.
    packed_from: [usize; 3],
    /// The sums of earlier passes, panel by panel, or those that cannot go straight to `c`.
    sums: &'a mut [T],
    /// A copy of rows of `a` that are not contiguous.
    staged: &'a mut [T],
}

impl<T: Factor> Worker<'_, T> {
    /// # Safety
    /// This block of `c` must be the caller's to write. If `c` is symmetric, that goes for its part from the diagonal
    /// down, and for the mirror image of that.
    unsafe fn compute<'p>(&mut self, product: &Product<'p, T>, rows: Range<usize>, columns: Range<usize>) {
        let Blocking { pass_depth, packed_depth, .. } = self.blocking;
        let depth = product.a.columns;
        let (writes_directly, block_stride) = (self.writes_directly, gathered_stride::<T>(columns.len()));
        let is_mirrored = is_mirrored(product);
        let rows = if is_mirrored { rows.start.max(columns.start)..rows.end } else { rows };
        if rows.is_empty() {
            return;
        }
        for pass in (0..depth.div_ceil(pass_depth)).map(|pass| piece(pass, pass_depth, depth)) {
            let packed_rows = piece(pass.start / packed_depth, packed_depth, depth);
            self.pack(product.b.block(packed_rows.clone(), columns.clone()));
            let a = product.a.block(rows.clone(), pass.clone()).with_contiguous_rows(self.staged);
            let (mut done_rows, mut done_columns) = (0, 0);
            if writes_directly && self.kernels.is_float_product && depth <= shallow::MOST_DEPTH {
                let part = |of: Matrix<'p, T>| of.block(rows.clone(), columns.clone());
                // SAFETY: the caller's.
                [done_rows, done_columns] =
                    unsafe { shallow::compute(a, self.packed, product.bias.map(part), part(product.c)) };
            }
            for first in (0..columns.len()).step_by(panel_width::<T>()) {
                let done = if first < done_columns { done_rows } else { 0 };
                let done = if is_mirrored && writes_directly {
                    (columns.start + first).saturating_sub(rows.start)
                } else {
                    done
                };
                if done >= rows.len() {
                    continue;
                }
                let (a, rows) = (a.block(done..a.rows, 0..a.columns), rows.start + done..rows.end);
                let columns = columns.start + first..columns.end.min(columns.start + first + panel_width::<T>());
                let width = columns.len().next_multiple_of(T::LANES);
                let panel = &self.packed[first * packed_rows.len() + (pass.start - packed_rows.start) * width..];
                let (start, stride) = match writes_directly {
                    false => (first, block_stride),
                    true => (if depth > pass_depth { first * (done + rows.len()) } else { 0 }, width),
                };
                let values = &mut self.sums[start..];
                let sums = Matrix::of_mut(values, [rows.len(), width], stride);
                let earlier = (pass.start > 0).then_some(sums);
                let mut strip = Strip { a, panel: &panel[..pass.len() * width], earlier, bias: None, out: sums };
                let is_direct = pass.end == depth && writes_directly && width == columns.len();
                if is_direct {
                    strip.bias = product.bias.map(|bias| bias.block(rows.clone(), columns.clone()));
                    strip.out = product.c.block(rows.clone(), columns.clone());
                }
                // SAFETY: every matrix of the strip has `rows` contiguous rows of `width`, and `out` is ours.
                unsafe { self.kernels.strips[width / T::LANES - 1](&strip) };
                if pass.end == depth && writes_directly && !is_direct {
                    // SAFETY: the caller's.
                    unsafe {
                        product.write(Sums { rows: rows.clone(), columns: columns.clone(), stride, values }, None)
                    };
                }
                if pass.end == depth && writes_directly && is_mirrored {
                    // SAFETY: the caller's.
                    unsafe { product.mirror(rows, columns) };
                }
            }
        }
        if !writes_directly {
            let sums = Sums { rows: rows.clone(), columns: columns.clone(), stride: block_stride, values: self.sums };
            // SAFETY, for both: the caller's.
            unsafe { product.write(sums, self.finish) };
            if is_mirrored {
                unsafe { product.mirror(rows, columns) };
            }
        }
    }

    /// Lays `b` out as panels, one after the other, unless it is there already.
    fn pack(&mut self, b: Matrix<'_, T>) {
        let source = [b.at(0, 0).addr(), b.rows, b.columns];
        if std::mem::replace(&mut self.packed_from, source) == source {
            return;
        }
        // A shallow panel costs more to start than to copy, unless there are only a few plain ones.
        let are_few = b.column_stride == 1 && b.columns < BLOCK_PANELS / 2 * panel_width::<T>();
        let done = if b.rows <= shallow::MOST_DEPTH && !are_few {
            b.copy_into_panels(self.packed, panel_width::<T>())
        } else {
            0
        };
        // Contiguous rows are read a few at a time across all panels, in the order of memory.
        let height = if b.column_stride == 1 && b.columns > panel_width::<T>() { 16 } else { b.rows };
        for rows in (0..b.rows.div_ceil(height)).map(|band| piece(band, height, b.rows)) {
            for first in (done..b.columns).step_by(panel_width::<T>()) {
                let columns = first..b.columns.min(first + panel_width::<T>());
                // Spare lanes keep what they held. Their sums are never written.
                let width = columns.len().next_multiple_of(T::LANES);
                let room = &mut self.packed[first * b.rows + rows.start * width..];
                b.block(rows.clone(), columns).copy_into(room, width);
            }
        }
    }
}
