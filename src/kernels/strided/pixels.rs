//! Transposes of an image whose pixels fit a vector, but are as wide as no lane.

use bytemuck::cast;

use super::channels::shuffle_table;
use super::{Extent, Rectangle};
use crate::simd::{Vector, swizzle, transpose, u8x16, u32x4, unrolled, written_out};

/// The fewest pixels each way that have a square, whatever its vectors reach.
pub(crate) const LEAST_SIDE: usize = 8;

// A rectangle here is the first row of the target, and the others lie along `lines`.
#[allow(unsafe_op_in_unsafe_fn)]
impl Rectangle {
    /// Whether the pixels of its row are adjacent in the target, and those along `lines` in the source.
    #[inline(always)]
    pub(super) fn is_turned_image(&self, size: usize, lines: Extent) -> bool {
        let (Self { rows: pixels, cols: channels, .. }, bytes) = (*self, (self.cols.len * size) as isize);
        let are_runs = channels.target == size as isize && channels.source == size as isize;
        let are_adjacent = pixels.target == bytes && lines.source.abs() == bytes && pixels.source != 0;
        are_runs && are_adjacent && (3..=16).contains(&bytes) && pixels.len.min(lines.len) >= LEAST_SIDE
    }

    /// Moves squares of four pixels each way. Their vectors reach into later pixels on both sides.
    #[inline(never)]
    pub(super) unsafe fn turn_image(self, lines: Extent) {
        let image = Self { rows: lines, cols: self.rows, ..self };
        let image = if lines.source < 0 { image.upside_down() } else { image };
        let (Self { rows, cols, .. }, pixel) = (image, self.rows.target as usize);
        let spare = if pixel == 3 { 2 } else { 15 / pixel };
        let [height, width] = [rows.len, cols.len].map(|len| (len - spare) / 4 * 4);
        let [widening, narrowing] = [shuffle_table(1, 4, [3, 1], 0), shuffle_table(1, 3, [4, 1], 0)];
        for row in (0..height).step_by(4) {
            let (mut target, mut source) = image.at(row, 0);
            let end = target.add(width * pixel);
            if pixel == 3 {
                // These are widened to lanes, and narrowed again once they are transposed.
                while target != end {
                    let square: [u32x4; 4] = transpose(unrolled(
                        #[inline(always)]
                        |n| cast(swizzle(u8x16::read(source.offset(n as isize * cols.source)), widening)),
                    ));
                    written_out!(for n in ..4 => {
                        swizzle(cast(square[n]), narrowing).write(target.offset(n as isize * rows.target));
                    });
                    (target, source) = (target.add(12), source.wrapping_offset(4 * cols.source));
                }
            }
            while target != end {
                let four: [u8x16; 4] = unrolled(|n| u8x16::read(source.add(n * pixel)));
                written_out!(for n in ..4 => {
                    four[n].write(target.offset(n as isize * rows.target));
                });
                (target, source) = (target.add(pixel), source.wrapping_offset(cols.source));
            }
        }
        // The last columns mend what the squares have spilled.
        for col in width..cols.len {
            Self { cols: self.cols, ..image.from(0, col) }.copy_rows(pixel);
        }
        for rest in (height..rows.len).map(|row| image.from(row, 0)) {
            Self { rows: cols, cols: self.cols, ..rest }.copy_rows(pixel);
        }
    }
}
