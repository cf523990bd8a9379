//! Finds the extreme of a whole view without a walk in C order, which a transpose or a crop would make slow.

use super::{Reduce, Reduction};
use crate::array::NDArray;
use crate::error::Result;
use crate::layout::{AxisSet, Dims};

/// A smaller array does not repay three reductions.
const LEAST_SIZE: usize = 1 << 15;
/// One part is read again, so there have to be many. Each has an extreme, so there should not be very many.
const FEWEST_PARTS: usize = 16;
const MOST_PARTS: usize = 1 << 22;
const LEAST_PART_BYTES: usize = 32;

/// The place of the first extreme or NaN of `array`, unless one walk is as quick.
///
/// The extremes of its parts can be found in any order, and then only the first part that has the best is searched.
pub(super) fn find_by_parts(array: &NDArray, greatest: bool) -> Result<Option<usize>> {
    if array.size() < LEAST_SIZE || array.is_c_contiguous() {
        return Ok(None);
    }
    let (mut leading, mut len) = (0, array.size());
    while array.size() / len < FEWEST_PARTS {
        len /= array.shape()[leading];
        leading += 1;
    }
    if len < LEAST_PART_BYTES / array.itemsize() || array.size() / len > MOST_PARTS {
        return Ok(None);
    }
    let (extreme, search) =
        if greatest { (Reduction::Max, Reduction::Argmax) } else { (Reduction::Min, Reduction::Argmin) };
    let place = |array: &NDArray| Ok(search.apply(array, &Reduce::ALL)?.elements::<i32>()[0] as usize);
    let within: Dims<isize> = (leading as isize..array.ndim() as isize).collect();
    let part = place(&extreme.apply(array, &Reduce::over(&within[..]))?)?;
    Ok(Some(part * len + place(&array.with_layout(array.layout().sub_array(AxisSet::all(leading), part, false)?))?))
}
