//! Copies in which one axis is shorter than a vector, as the channels of an image are.
//!
//! Vectors reach past the pixel that they start in, so the last few pixels are left over.

use std::hint::black_box;

use super::{Extent, Rectangle};
use crate::simd::{
    Vector, covering_starts, inlined, swizzle, transpose, u8x16, u16x8, u32x4, u64x2, unrolled, written_out,
};

/// The fewest pixels that repay a table.
const LEAST_PIXELS: usize = 32;

#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    /// For a source whose rows are adjacent, in this matrix and the like ones along a `stack`.
    ///
    /// If they are a few channels, each gets a row. If the rows of a dense target are, it takes each from a column.
    #[inline(never)]
    pub(super) unsafe fn transpose_channels(self, size: usize, stack: Extent) -> Self {
        if self.splits_channels(size) {
            let done = self.pixels_in_squares(size, self.cols.source);
            self.transpose_pixels::<true>(size, done, stack, &[]);
            self.from(0, done)
        } else if (2..16 / size).contains(&self.cols.len) && self.target_is_dense() {
            let done = self.swapped().pixels_in_squares(size, self.rows.target);
            self.swapped().transpose_pixels::<false>(size, done, stack, &[]);
            self.from(done, 0)
        } else {
            self
        }
    }

    #[inline(always)]
    fn splits_channels(&self, size: usize) -> bool {
        self.rows.len * size < 16 && self.cols.source >= (self.rows.len * size) as isize
    }

    /// Does either to whole matrices along a `stack` that goes up the source. Returns how many are done.
    ///
    /// Their vectors reach into later matrices: in the target too, if that `is_dense`.
    #[inline(always)]
    pub(super) unsafe fn transpose_narrow_matrices(self, size: usize, stack: Extent, is_dense: bool) -> usize {
        let (Self { rows, cols, .. }, lanes) = (self, 16 / size);
        let followed = |pixels: usize, pixel: isize| {
            let reach = lanes.saturating_sub(pixels).saturating_mul(pixel as usize).saturating_add(16);
            Extent { len: stack.followed_by(reach), ..stack }
        };
        if self.splits_channels(size) && cols.len >= if is_dense { rows.len } else { lanes } {
            self.transpose_pixels::<true>(size, cols.len, followed(cols.len, cols.source), &[])
        } else if is_dense && cols.len < lanes {
            self.swapped().transpose_pixels::<false>(size, rows.len, followed(rows.len, rows.target), &[])
        } else {
            0
        }
    }

    /// How many of the columns, which are pixels so many bytes `apart`, lie in squares that reach no further than the last.
    #[inline(never)]
    fn pixels_in_squares(&self, size: usize, apart: isize) -> usize {
        let (lanes, pixel) = (16 / size, apart.unsigned_abs());
        if self.cols.len < lanes {
            return 0;
        }
        let together = lanes / side_of_square(size, pixel);
        let reach = 16 - (together - 1) * pixel - self.rows.len * size;
        let pixels = self.cols.len.saturating_sub(reach.div_ceil(pixel));
        if pixels < lanes { 0 } else { pixels }
    }

    /// Rows are channels and columns are pixels. Does so many `pixels` in each matrix of a `stack`, and returns its length.
    ///
    /// A square has only as many vectors as a pixel has room for channels, rounded up to a power of two. Where a vector
    /// then has several pixels, a shuffle gathers each channel of them into one wide lane, or undoes that.
    ///
    /// Channels that are joined lie at no stride, but at the offsets of these `planes`, if there are any.
    #[inline(never)]
    unsafe fn transpose_pixels<const SPLITS: bool>(
        mut self,
        size: usize,
        pixels: usize,
        stack: Extent,
        planes: &[isize],
    ) -> usize {
        let (lanes, pixel) = (16 / size, (if SPLITS { self.cols.source } else { self.cols.target }) as usize);
        let side = side_of_square(size, pixel);
        if pixels == 0 || stack.len == 0 {
            return 0;
        }
        let table = if side < lanes { lane_table(size, pixel, 16 / side, SPLITS) } else { u8x16::ZERO };
        let sweep = match (side, side < lanes) {
            (2, false) if !SPLITS => Self::sweep_pixels::<u64x2, 2, false, false>,
            (2, _) => Self::sweep_pixels::<u64x2, 2, SPLITS, true>,
            (4, true) => Self::sweep_pixels::<u32x4, 4, SPLITS, true>,
            (4, false) => Self::sweep_pixels::<u32x4, 4, SPLITS, false>,
            (8, true) => Self::sweep_pixels::<u16x8, 8, SPLITS, true>,
            (8, false) => Self::sweep_pixels::<u16x8, 8, SPLITS, false>,
            _ => Self::sweep_pixels::<u8x16, 16, SPLITS, false>,
        };
        self.cols = self.cols.in_steps(pixels.wrapping_neg() % lanes, pixels.div_ceil(lanes));
        sweep(&self, &stack, lanes / side * pixel, table, planes);
        stack.len
    }

    /// The columns count squares here, and their strides are how far the last steps back.
    ///
    /// `step` is the bytes in the pixels of one vector.
    unsafe fn sweep_pixels<V: Vector, const SIDE: usize, const SPLITS: bool, const SHUFFLES: bool>(
        &self,
        stack: &Extent,
        step: usize,
        table: u8x16,
        planes: &[isize],
    ) {
        let Self { rows: channels, cols: squares, .. } = *self;
        let shuffled =
            |vector: V| if SHUFFLES { bytemuck::cast(swizzle(bytemuck::cast(vector), table)) } else { vector };
        let plane = |channel: usize| planes.get(channel).copied().unwrap_or(channel as isize * channels.source);
        let planes: [isize; SIDE] = unrolled(|n| plane(n.min(channels.len - 1)));
        for matrix in 0..stack.len {
            let (Self { mut target, mut source, .. }, mut left) = (self.moved(*stack, matrix), squares.len);
            loop {
                let square = transpose::<V, SIDE>(unrolled(
                    #[inline(always)]
                    |n| {
                        if SPLITS {
                            shuffled(V::read(source.add(n * step)))
                        } else {
                            V::read(source.wrapping_offset(planes[n]))
                        }
                    },
                ));
                let _: [(); SIDE] = unrolled(
                    #[inline(always)]
                    |n| {
                        if !SPLITS {
                            shuffled(square[n]).write(target.add(n * step));
                        } else if n < 2 || n < channels.len {
                            square[n].write(target.offset(n as isize * channels.target));
                        }
                    },
                );
                target = target.wrapping_add(if SPLITS { 16 } else { SIDE * step });
                source = source.wrapping_add(if SPLITS { SIDE * step } else { 16 });
                left -= 1;
                if left == 0 {
                    break;
                } else if left == 1 {
                    (target, source) =
                        (target.wrapping_offset(-self.cols.target), source.wrapping_offset(-self.cols.source));
                }
            }
        }
    }

    /// For a dense target whose rows are pixels: shuffles as many of them at once as lie in a vector on both sides.
    ///
    /// That drops, reverses or repeats channels, and mirrors an image.
    #[inline(never)]
    pub(super) unsafe fn shuffle_pixels(self, size: usize) -> Self {
        let Some((start, span, table)) = self.shuffle_of_pixels(size) else { return self };
        self.from(shuffle_rows(self.target, self.source.offset(start), self.rows, span, table), 0)
    }

    /// Does the same to whole matrices along a `stack`, all but the last, if it can. Returns how many are done.
    ///
    /// Their last vectors reach into their neighbours, so that no pixels are left over.
    #[inline(never)]
    pub(super) unsafe fn shuffle_pixels_of_stack(self, size: usize, stack: Extent) -> usize {
        let (rows, step) = (self.rows, self.rows.source.unsigned_abs());
        let has_room = stack.len > 2 && stack.source.unsigned_abs() >= step + 32;
        let Some((start, span, table)) = self.shuffle_of_pixels(size).filter(|_| has_room) else { return 0 };
        let (together, kept_back) = rows_in_shuffle(rows, span);
        let whole = Extent { len: rows.len + kept_back + 2 * together - 1, ..rows };
        self.copy_as(size);
        for matrix in (1..stack.len - 1).map(|index| self.moved(stack, index)) {
            shuffle_rows(matrix.target, matrix.source.offset(start), whole, span, table);
        }
        stack.len - 1
    }

    /// Where the first load of that starts, the bytes that a pixel spans in the source, and the shuffle.
    #[inline(never)]
    fn shuffle_of_pixels(&self, size: usize) -> Option<(isize, usize, u8x16)> {
        let Self { rows, cols, .. } = *self;
        let (pixel, step) = (cols.len * size, rows.source.unsigned_abs());
        let reach = cols.source * (cols.len as isize - 1);
        let span = reach.unsigned_abs() + size;
        let is_lone_run = cols.source == size as isize && step + span > 16;
        if pixel > 16 || span > 16 || step == 0 || rows.len < LEAST_PIXELS || is_lone_run || !self.target_is_dense() {
            return None;
        }
        // A load starts or ends with the first pixel, so that it reaches only towards later ones.
        let start = if rows.source > 0 { reach.min(0) } else { reach.max(0) + size as isize - 16 };
        Some((start, span, shuffle_table(size, pixel, [rows.source, cols.source], -start)))
    }
}

/// Gives some `pixels` adjacent channels, each from a run that starts at its `plane`. Returns how many are done.
///
/// # Safety
/// As for [`copy`](super::copy).
pub(crate) unsafe fn join_planes(
    size: usize,
    target: *mut u8,
    pixels: Extent,
    channels: usize,
    plane: &dyn Fn(usize) -> *const u8,
) -> usize {
    let (lanes, mut done) = (16 / size, 0);
    let rows = Extent { len: channels.min(lanes), target: size as isize, source: 0 };
    // Less than a vector of channels spills, so no others may lie between one pixel and the next.
    if channels >= lanes || pixels.target == (channels * size) as isize {
        for first in covering_starts(channels, rows.len) {
            let (source, mut planes) = (plane(first), [0; 16]);
            for (channel, offset) in planes[..rows.len].iter_mut().enumerate() {
                *offset = plane(first + channel).addr().wrapping_sub(source.addr()) as isize;
            }
            let group = Rectangle { target: target.wrapping_add(first * size), source, rows, cols: pixels };
            done = group.pixels_in_squares(size, pixels.target);
            // SAFETY: the caller's.
            unsafe { group.transpose_pixels::<false>(size, done, Extent::UNIT, &planes) };
        }
    }
    done
}

/// The vectors in a square of pixels of so many bytes.
#[inline(always)]
fn side_of_square(size: usize, pixel: usize) -> usize {
    (pixel.min(16) / size).next_power_of_two()
}

/// How many `rows` of `span` bytes lie in a vector on both sides, and how many have to follow one that is shuffled.
#[inline(always)]
fn rows_in_shuffle(rows: Extent, span: usize) -> (usize, usize) {
    let (pixel, step) = (rows.target as usize, rows.source.unsigned_abs());
    ((16 / pixel).min((16 - span) / step + 1), 16_usize.div_ceil(step.min(pixel)))
}

/// Shuffles as many `rows` at once as lie in a vector on both sides. Returns how many are done.
///
/// # Safety
/// The target is dense, and its rows fit a vector. Each takes from `span` bytes of the source, which fit one too.
/// There are more than 16 rows, and a vector at `source` reaches only towards later ones.
#[inline(never)]
pub(crate) unsafe fn shuffle_rows(
    mut target: *mut u8,
    mut source: *const u8,
    rows: Extent,
    span: usize,
    table: u8x16,
) -> usize {
    let (together, kept_back) = rows_in_shuffle(rows, span);
    let (pixel, pairs) = (rows.target as usize, (rows.len - kept_back) / (2 * together));
    // V8 would multiply these anew in each round.
    let (apart, end) = (black_box(rows.in_steps(together, 0)), target.wrapping_add(2 * pairs * together * pixel));
    while target != end {
        written_out!(for _vector in ..2 => {
            // SAFETY: later rows lie a vector or more further on, on both sides.
            unsafe { swizzle(u8x16::read(source), table).write(target) };
            (target, source) = (target.wrapping_offset(apart.target), source.wrapping_offset(apart.source));
        });
    }
    2 * pairs * together
}

/// The shuffle that `splits` pixels of `pixel` bytes into a lane of `width` bytes for each channel, or its inverse.
#[inline(always)]
fn lane_table(size: usize, pixel: usize, width: usize, splits: bool) -> u8x16 {
    let (this, other) = if splits { (width, pixel) } else { (pixel, width) };
    shuffle_table(size, this, [size as isize, other as isize], 0)
}

/// The shuffle that fills a vector with rows of `row_bytes`, at most 16, of elements of `size` bytes.
///
/// It takes the first from byte `first`, and the others by the strides between rows and between elements.
#[inline(never)]
pub(crate) fn shuffle_table(size: usize, row_bytes: usize, [down, across]: [isize; 2], first: isize) -> u8x16 {
    let all = |number: isize| u16x8::splat(number as u16);
    // This product is the exact quotient of a number below 16.
    let reciprocal = all(256_usize.div_ceil(row_bytes) as isize);
    let places = inlined(
        #[inline(always)]
        |bytes: u16x8| {
            let rows = (bytes * reciprocal) >> 8_u32;
            let cols = (bytes - rows * all(row_bytes as isize)) >> size.ilog2();
            rows * all(down) + cols * all(across) + (bytes & all(size as isize - 1)) + all(first)
        },
    );
    let even = u16x8::from_array([0, 2, 4, 6, 8, 10, 12, 14]);
    bytemuck::cast((places(even) & all(0xff)) | (places(even + all(1)) << 8_u32))
}
