//! Runs one arithmetic step on a tile of which one operand is transposed, with no staging.

use crate::kernels::kernel::{CHUNK, Kernel, Rows, Squares, splat};
use crate::kernels::strided::shares_one_set;

/// The most columns in a strip. A line of each stays in the first-level cache, until the rows below have used it up.
const WIDEST: usize = 256;
/// The bytes in that cache. Columns that lie a round number of bytes apart each take as many from it.
const CACHE_BYTES: usize = 32 * 1024;

/// Computes `rows` of `cols` from the columns of the `turned` input and the rows of the `other`.
///
/// Returns false, having done nothing, unless that is the quickest way.
///
/// # Safety
/// As for [`Kernel::run`]. The kernel takes short rows, and the transposed input does not overlap the output.
#[inline(never)]
pub(super) unsafe fn run_crossed(
    kernel: &Kernel,
    [turned, mut other, output]: [Rows; 3],
    turned_leads: bool,
    rows: usize,
    cols: usize,
) -> bool {
    let size = usize::from(kernel.sizes().1);
    let (lanes, width) = (16 / size, WIDEST.min(CACHE_BYTES.unbounded_shr(turned.stride.trailing_zeros())));
    // The last squares step back to end with the tile, which they cannot if the output replaces an input.
    let fits = rows.min(cols) >= lanes && (other.start != output.start || (rows | cols).is_multiple_of(lanes));
    let repeats_much = cols < CHUNK && !cols.is_multiple_of(lanes);
    // Columns that all fall in one set of the cache, or are all the same one, leave no width.
    if !fits || repeats_much || shares_one_set(turned.stride) || width == 0 || other.repeated && other.stride != 0 {
        return false;
    }
    let held;
    if other.repeated {
        // SAFETY: the caller's.
        held = unsafe { splat(other.start, size) };
        other.start = std::ptr::from_ref(&held).cast_mut().cast();
    }
    for (row, down) in strips(rows, rows, lanes) {
        for (col, across) in strips(cols, width, lanes) {
            let (turned, other, output) =
                (turned.from(col, row, size), other.from(row, col, size), output.from(row, col, size));
            // SAFETY: the caller's, as the strips lie within the tile.
            unsafe { kernel.run_squares(&Squares { turned, turned_leads, other, output, counts: [down, across] }) };
        }
    }
    true
}

/// Strips of at most `width` that cover `len`: where each starts, and how many squares of `lanes` it has.
#[inline(always)]
fn strips(len: usize, width: usize, lanes: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (start, squares) = (done.min(len - lanes), ((len - done).min(width) / lanes).max(1));
        (std::mem::replace(&mut done, start + squares * lanes) < len).then_some((start, squares))
    })
}
