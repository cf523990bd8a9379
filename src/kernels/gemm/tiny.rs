//! Products too small to repay packing, alone or in long batches. They are read and written where they lie.
//!
//! The batch is the loop around each few sums, as the others are too short to run well.

use std::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::matrix::{extent, read, write};
use super::product::{Batch, BatchAxis, Product};
use super::{CYCLE_WORK, Factor, Matrix};
use crate::kernels::strided;
use crate::parallel;
use crate::simd::{Vector, fold_four, inlined, lane_of_four, last_bytes, u8x16, unrolled, update, written_out};

/// About how many bytes of operands one task has. They stay in the first-level cache.
const TASK_BYTES: usize = 16 * 1024;
/// The most rows in a tile of two vectors that fits the registers.
const TILE_ROWS: usize = 4;
/// More rows that each fill no vector are better given a lane each.
const MOST_NARROW_ROWS: usize = 100;
/// The members whose dot products are summed side by side.
const ABREAST: usize = 4;
/// The most terms of a dot product, which bounds its rounding error.
const MOST_DOT_DEPTH: usize = 1024;
/// About the cycles that the call of a kernel takes, which the members of a task share.
const CALL_CYCLES: f32 = 35.0;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Elements,
    /// Vectors lie along the rows of `b` and `c`. Those of `b` are copied first if they are not contiguous.
    Tiles,
    /// Vectors lie along the sums.
    Dots,
}

/// How many members make a task.
fn task_len<T: Factor>(batch: &Batch<'_, T>) -> usize {
    let Product { a, c, .. } = batch.first;
    let elements = (c.rows + c.columns).saturating_mul(a.columns).saturating_add(c.rows * c.columns);
    (TASK_BYTES / size_of::<T>() / elements).max(1).next_multiple_of(ABREAST)
}

/// The quickest way for the layout of `batch`, and about the cycles of a member.
#[inline(never)]
fn choose<T: Factor>(batch: &Batch<'_, T>) -> (Way, f32) {
    let (Product { a, b, bias, c }, members) = (batch.first, batch.inner().len);
    let [m, depth, n] = [c.rows, a.columns, c.columns].map(|len| len as f32);
    let call = CALL_CYCLES / members.min(task_len(batch)) as f32;
    let sum = if matches!(a.columns, 2 | 3) { depth + 1.0 } else { 2.0 * depth + 3.0 };
    let by_elements = m * n * (sum + call);
    let mut best = (Way::Elements, by_elements);
    let mut consider = |way, cycles: f32| best = if cycles < best.1 { (way, cycles) } else { best };
    let has_rows = b.column_stride == 1 || ABREAST as f32 * depth * n <= (TASK_BYTES / size_of::<T>()) as f32;
    if has_rows && c.column_stride == 1 && a.columns > 0 && (c.columns >= T::LANES || may_overreach(batch)) {
        let vectors = c.columns.div_ceil(T::LANES);
        let (sums, tiles) = (m * vectors as f32, c.rows.div_ceil(TILE_ROWS) as f32 * vectors.div_ceil(2) as f32);
        let staging = if b.column_stride == 1 { 0.0 } else { 1.5 * depth * n + 8.0 * call };
        let last = if c.columns < T::LANES { by_elements / members as f32 } else { 0.0 };
        consider(Way::Tiles, depth * (0.5 * sums + 1.5 * tiles) + 2.0 * sums + (3.0 + call) * tiles + staging + last);
    }
    let has_lines = (a.column_stride, b.row_stride) == (1, 1) && (T::LANES..=MOST_DOT_DEPTH).contains(&a.columns);
    if has_lines && members >= ABREAST {
        let calls = 1.0 + (members % ABREAST) as f32 * (ABREAST as f32 / members as f32);
        consider(Way::Dots, m * n * (1.7 * a.columns.div_ceil(T::LANES) as f32 + 2.0 + call) * calls);
    }
    (best.0, best.1 + bias.map_or(0.0, |_| m * (10.0 + 0.5 * n)))
}

/// Whether a vector may reach from the end of a shorter row of `b`, of half a vector or more, into the next member.
fn may_overreach<T: Factor>(batch: &Batch<'_, T>) -> bool {
    let (Product { a, b, .. }, BatchAxis { len, strides: [_, of_b, ..] }) = (batch.first, batch.inner());
    let is_followed = b.column_stride == 1 && of_b >= T::LANES as isize;
    len >= ABREAST && a.rows <= MOST_NARROW_ROWS && 2 * b.columns >= T::LANES && is_followed
}

/// About the cycles that a member of `batch` takes here.
pub(super) fn cycles<T: Factor>(batch: &Batch<'_, T>) -> f32 {
    choose(batch).1
}

pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) {
    let (way, cycles) = choose(batch);
    let threads = parallel::threads_for(batch.len() as u64 * (cycles as u64 + 8) * CYCLE_WORK);
    let (tasks, group) = batch.groups(task_len(batch));
    let pieces = batch.inner().len.div_ceil(task_len(batch));
    parallel::for_each(tasks, threads, |task| {
        let (first, members) = group(task);
        // SAFETY: each task has its own members, and `Batch::new` lets us write their `c`.
        unsafe { compute(way, &first, &members, task % pieces + 1 < pieces) };
    });
}

/// Where the sums of a tile start in `a`, `b` and `c`.
#[derive(Clone, Copy)]
struct Corner<T> {
    a: *mut T,
    b: *mut T,
    c: *mut T,
}

impl<T: Factor> Corner<T> {
    #[inline(always)]
    fn new(product: &Product<'_, T>, row: usize, column: usize) -> Self {
        Self { a: product.a.at(row, 0), b: product.b.at(0, column), c: product.c.at(row, column) }
    }

    /// The same corner, so many `members` further on.
    #[inline(always)]
    fn moved(self, [a, b, _, c]: [isize; 4], members: usize) -> Self {
        let step = |start: *mut T, stride: isize| start.wrapping_offset(stride.wrapping_mul(members as isize));
        Self { a: step(self.a, a), b: step(self.b, b), c: step(self.c, c) }
    }
}

/// # Safety
/// The products along `axis` must be members of a batch that may go this `way`, and the caller's to write. If
/// they `are_followed`, the batch has more along it.
#[inline(never)]
unsafe fn compute<T: Factor>(way: Way, first: &Product<'_, T>, axis: &BatchAxis, are_followed: bool) {
    let Product { a, bias, c, .. } = *first;
    let each_element = |compute: &dyn Fn(Corner<T>)| {
        (0..c.rows).for_each(|row| (0..c.columns).for_each(|column| compute(Corner::new(first, row, column))));
    };
    // SAFETY: the caller's.
    unsafe {
        match way {
            Way::Elements => each_element(&|corner| element(first, corner, axis)),
            Way::Tiles if first.b.column_stride != 1 => by_staged_tiles(first, axis),
            Way::Tiles if c.columns >= T::LANES || are_followed => by_tiles(first, axis),
            Way::Tiles => {
                // The last member has none to reach into.
                let (others, last) = (BatchAxis { len: axis.len - 1, ..*axis }, BatchAxis { len: 1, ..*axis });
                by_tiles(first, &others);
                each_element(&|corner| element(first, corner.moved(axis.strides, others.len), &last));
            }
            Way::Dots => each_element(&|corner| {
                let grouped = axis.len - axis.len % ABREAST;
                dots(corner, a.columns, axis.strides, grouped);
                // Each of the rest stands for a whole group.
                (grouped..axis.len)
                    .for_each(|member| dots(corner.moved(axis.strides, member), a.columns, [0; 4], ABREAST));
            }),
        }
        if let Some(bias) = bias {
            add_bias(c, bias, axis);
        }
    }
}

// SAFETY, for every function below: as for `compute`. Only elements of those members are read and written.

unsafe fn add_bias<T: Factor>(c: Matrix<'_, T>, bias: Matrix<'_, T>, axis: &BatchAxis) {
    let [.., of_bias, of_c] = axis.strides;
    for member in 0..axis.len as isize {
        unsafe {
            let (c, bias) = (c.shifted(member * of_c), bias.shifted(member * of_bias));
            for row in 0..c.rows {
                if (c.column_stride, bias.column_stride) == (1, 1) {
                    update(std::slice::from_raw_parts_mut(c.at(row, 0), c.columns), bias.row(row), |sum, bias| {
                        sum + bias
                    });
                } else {
                    (0..c.columns).for_each(|column| *c.at(row, column) = c.get(row, column) + bias.get(row, column));
                }
            }
        }
    }
}

#[inline(never)]
unsafe fn by_staged_tiles<T: Factor>(first: &Product<'_, T>, axis: &BatchAxis) {
    let mut room = MaybeUninit::<[u8x16; 2 * TASK_BYTES / 16]>::uninit();
    let (b, [of_a, of_b, of_bias, of_c]) = (first.b, axis.strides);
    let (members, len) = (if of_b == 0 { 1 } else { axis.len }, b.rows * b.columns);
    assert!(members * len * size_of::<T>() <= size_of_val(&room));
    let mut extents = [
        extent::<T>(members, len as isize, of_b),
        extent::<T>(b.rows, b.columns as isize, b.row_stride),
        extent::<T>(b.columns, 1, b.column_stride),
    ];
    unsafe {
        strided::copy(size_of::<T>(), room.as_mut_ptr().cast(), b.at(0, 0).cast(), &mut extents);
        let b = Matrix::new(room.as_mut_ptr().cast(), [b.rows, b.columns], [b.columns as isize, 1]);
        let strides = [of_a, if of_b == 0 { 0 } else { len as isize }, of_bias, of_c];
        by_tiles(&Product { b, ..*first }, &BatchAxis { strides, ..*axis });
    }
}

#[inline(never)]
unsafe fn by_tiles<T: Factor>(first: &Product<'_, T>, axis: &BatchAxis) {
    type Tile<T> = unsafe fn(&Product<'_, T>, Corner<T>, usize, &BatchAxis);
    let tiles: &[[Tile<T>; 2]; TILE_ROWS] = &[
        [tile::<T, 1, 1>, tile::<T, 1, 2>],
        [tile::<T, 2, 1>, tile::<T, 2, 2>],
        [tile::<T, 3, 1>, tile::<T, 3, 2>],
        [tile::<T, 4, 1>, tile::<T, 4, 2>],
    ];
    let (rows, last, mut row) = (first.c.rows, first.c.columns.saturating_sub(T::LANES), 0);
    // Tiles are near equal in height. The last vector ends with the row, and may overlap the one before.
    for bands_left in (1..=rows.div_ceil(TILE_ROWS)).rev().filter(|_| axis.len > 0) {
        let height = (rows - row).div_ceil(bands_left);
        for strip in 0..first.c.columns.div_ceil(2 * T::LANES) {
            let [left, right] = [0, T::LANES].map(|gap| (2 * strip * T::LANES + gap).min(last));
            unsafe {
                tiles[height - 1][usize::from(right > left)](first, Corner::new(first, row, left), right - left, axis)
            };
        }
        row += height;
    }
}

/// Computes `ROWS` rows of one vector in each `c`, or of two that are `gap` elements apart. `a` has a column.
unsafe fn tile<T: Factor, const ROWS: usize, const VECTORS: usize>(
    first: &Product<'_, T>,
    mut corner: Corner<T>,
    gap: usize,
    axis: &BatchAxis,
) {
    let (Product { a, b, c, .. }, BatchAxis { len: mut members, strides }) = (*first, *axis);
    loop {
        let (Corner { a: mut x, b: mut y, .. }, mut depth) = (corner, a.columns);
        let mut sums = [[T::Vector::zeroed(); VECTORS]; ROWS];
        loop {
            let line: [_; VECTORS] = unrolled(|vector| unsafe { read(y.add(vector * gap)) });
            written_out!(for row in ..ROWS => {
                let factor = unsafe { *x.offset(row as isize * a.row_stride) }.splat();
                sums[row] = unrolled(|vector| sums[row][vector] + factor * line[vector]);
            });
            (x, y, depth) = (x.wrapping_offset(a.column_stride), y.wrapping_offset(b.row_stride), depth - 1);
            if depth == 0 {
                break;
            }
        }
        written_out!(for row in ..ROWS => {
            let start = corner.c.wrapping_offset(row as isize * c.row_stride);
            if VECTORS == 1 && c.columns < T::LANES {
                unsafe { sums[row][0].write_first(start.cast(), c.columns * size_of::<T>()) };
            } else {
                written_out!(for vector in ..VECTORS => { unsafe { write(start.add(vector * gap), sums[row][vector]) } });
            }
        });
        (corner, members) = (corner.moved(strides, 1), members - 1);
        if members == 0 {
            break;
        }
    }
}

/// Computes one element of each `c`.
#[inline(never)]
unsafe fn element<T: Factor>(first: &Product<'_, T>, corner: Corner<T>, axis: &BatchAxis) {
    let (Product { a, b, .. }, BatchAxis { len, strides }) = (*first, *axis);
    let sweep = inlined(
        #[inline(always)]
        |depth: usize| {
            let mut corner = corner;
            for _ in 0..len {
                let (mut x, mut y, mut sum) = (corner.a, corner.b, T::zeroed());
                for _ in (0..depth).rev() {
                    sum = sum + unsafe { *x * *y };
                    (x, y) = (x.wrapping_offset(a.column_stride), y.wrapping_offset(b.row_stride));
                }
                unsafe { *corner.c = sum };
                corner = corner.moved(strides, 1);
            }
        },
    );
    // A loop of so few terms would cost more than they do.
    match a.columns {
        2 => sweep(2),
        3 => sweep(3),
        depth => sweep(depth),
    }
}

/// The same for whole groups of members, whose sums are of contiguous lines of a vector or more.
#[inline(never)]
unsafe fn dots<T: Factor>(mut corner: Corner<T>, depth: usize, strides: [isize; 4], members: usize) {
    let last = (depth - T::LANES) * size_of::<T>();
    let fresh = last_bytes::<T::Vector>(16 - last.wrapping_neg() % 16);
    for _ in (0..members / ABREAST).rev() {
        let terms = |at: usize| -> [T::Vector; ABREAST] {
            let start = Corner { a: corner.a.wrapping_byte_add(at), b: corner.b.wrapping_byte_add(at), ..corner };
            unrolled(|member| unsafe { read(start.moved(strides, member).a) * read(start.moved(strides, member).b) })
        };
        let (tails, mut at) = (terms(last), 0);
        let mut sums: [_; ABREAST] = unrolled(|member| tails[member] & fresh);
        while at < last {
            let next = terms(at);
            (sums, at) = (unrolled(|member| sums[member] + next[member]), at + 16);
        }
        // A sum starts from +0, even if every term is −0.
        let totals = fold_four(sums, |a, b| a + b).map(|totals| totals + T::Vector::zeroed());
        written_out!(for member in ..ABREAST => {
            unsafe { *corner.moved(strides, member).c = lane_of_four(totals, member).lane(0) };
        });
        corner = corner.moved(strides, ABREAST);
    }
}
