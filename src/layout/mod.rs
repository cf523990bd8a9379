//! Shape algebra, with no data.

mod axes;
mod broadcast;
mod overlap;
mod parts;
mod reshape;
mod slice;

use smallvec::SmallVec;

pub use axes::Axes;
pub(crate) use axes::{AxisSet, resolve_axis, resolve_index, resolve_place};
pub(crate) use broadcast::{broadcast_shapes, check_stretches};
pub(crate) use parts::shift_along;
pub use slice::Slice;

use crate::buffer::check_headroom;
use crate::error::{Result, ensure};

/// The most axes that an array has.
pub const MAX_RANK: usize = 32;
/// The most elements in an array or a view.
pub const MAX_SIZE: usize = i32::MAX as usize;

/// One value for each axis.
pub(crate) type Dims<T> = SmallVec<[T; INLINE_RANK]>;
const INLINE_RANK: usize = 6;

/// `value(axis)` for each axis. In wasm a fill or a copy of a few bytes is a call to the host, which this avoids.
#[inline(always)]
pub(crate) fn dims_from<T: Copy + Default>(rank: usize, value: impl Fn(usize) -> T) -> Dims<T> {
    let mut dims = Dims::from_buf_and_len([T::default(); INLINE_RANK], rank.min(INLINE_RANK));
    if rank > INLINE_RANK {
        dims = Dims::from_elem(T::default(), rank);
    }
    for (axis, place) in dims.iter_mut().enumerate() {
        *place = value(axis);
    }
    dims
}

#[inline(always)]
fn dims_of<T: Copy + Default>(values: &[T]) -> Dims<T> {
    dims_from(values.len(), |axis| values[axis])
}

/// The order in which a walk visits elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// Row-major: the last index varies fastest.
    #[default]
    C,
    /// Column-major: the first index varies fastest.
    F,
}

impl Order {
    /// The axes of an array of `rank`, from the fastest to the slowest.
    pub(crate) fn fastest_first(self, rank: usize) -> impl Iterator<Item = usize> {
        (0..rank).map(move |step| if self == Order::C { rank - 1 - step } else { step })
    }
}

/// Where the elements of an array lie in its buffer, counted in elements.
///
/// [`Layout::new`] makes sure of these, and every `unsafe` access relies on them:
/// 1. there are as many strides as extents, and at most [`MAX_RANK`];
/// 2. the product of the non-zero extents is at most [`MAX_SIZE`];
/// 3. every stride fits in 32 bits;
/// 4. every element lies at or after 0 and before `capacity`, the length of the buffer;
/// 5. an empty layout has offset 0.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    shape: Dims<usize>,
    strides: Dims<isize>,
    offset: usize,
    capacity: usize,
    size: usize,
    order: Order,
    /// Whether the elements are adjacent in C order, and in F order.
    contiguous: [bool; 2],
}

impl Clone for Layout {
    #[inline]
    fn clone(&self) -> Self {
        Self { shape: dims_of(&self.shape), strides: dims_of(&self.strides), ..*self }
    }
}

/// The number of elements of `shape`, if it is within the limits.
#[inline(never)]
pub(crate) fn checked_size(shape: &[usize]) -> Result<usize> {
    // Whatever makes arrays in any number comes by here for each.
    check_headroom()?;
    ensure!(shape.len() <= MAX_RANK, Shape, "{} axes are more than the limit of {MAX_RANK}", shape.len());
    let (mut product, mut is_empty) = (1, false);
    for &extent in shape {
        product *= extent.clamp(1, MAX_SIZE + 1) as u64;
        is_empty |= extent == 0;
        ensure!(
            product <= MAX_SIZE as u64,
            Shape,
            "shape {shape:?} asks for more than the limit of {MAX_SIZE} elements"
        );
    }
    Ok(if is_empty { 0 } else { product as usize })
}

/// The strides of a contiguous array, whose shape is within the limits.
#[inline]
pub(crate) fn contiguous_strides(shape: &[usize], order: Order) -> Dims<isize> {
    let mut strides = dims_from(shape.len(), |_| 0);
    let mut step = 1;
    for axis in order.fastest_first(shape.len()) {
        strides[axis] = step;
        step *= shape[axis].max(1) as isize;
    }
    strides
}

fn reach(shape: &[usize], strides: &[isize]) -> (i64, i64) {
    shape.iter().zip(strides).fold((0, 0), |(before, after), (&extent, &stride)| {
        let span = (extent as i64 - 1) * stride as i64;
        (before - span.min(0), after + span.max(0))
    })
}

fn run(shape: &[usize], strides: &[isize], order: Order) -> (usize, isize) {
    let (mut walked, mut step) = (1, 1);
    for axis in order.fastest_first(shape.len()) {
        if shape[axis] > 1 {
            if walked == 1 {
                step = strides[axis];
            } else if strides[axis] as i64 != step as i64 * walked as i64 {
                break;
            }
            walked *= shape[axis];
        }
    }
    (walked, step)
}

impl Layout {
    /// Checks the invariants. `order` is kept, unless the layout is contiguous only in the other one.
    #[inline(never)]
    pub(crate) fn new(
        shape: Dims<usize>,
        strides: Dims<isize>,
        offset: i64,
        capacity: usize,
        order: Order,
    ) -> Result<Self> {
        ensure!(shape.len() == strides.len(), Shape, "shape {shape:?} and strides {strides:?} differ in length");
        let size = checked_size(&shape)?;
        let fits = |stride: &isize| stride.unsigned_abs() <= MAX_SIZE;
        ensure!(strides.iter().all(fits), Shape, "strides {strides:?} are past the limit of {MAX_SIZE}");
        let contiguous = [Order::C, Order::F].map(|order| size <= 1 || run(&shape, &strides, order) == (size, 1));
        if size > 0 {
            let (before, after) = if contiguous == [false; 2] { reach(&shape, &strides) } else { (0, size as i64 - 1) };
            ensure!(
                offset >= before && offset < capacity as i64 - after,
                Index,
                "shape {shape:?} with strides {strides:?} at offset {offset} reaches outside a buffer of {capacity} elements"
            );
        }
        let order = match contiguous {
            [true, false] => Order::C,
            [false, true] => Order::F,
            _ => order,
        };
        Ok(Self {
            shape,
            strides,
            offset: if size > 0 { offset as usize } else { 0 },
            capacity,
            size,
            order,
            contiguous,
        })
    }

    /// The layout of a new array, which fills its buffer.
    #[inline]
    pub(crate) fn contiguous(shape: &[usize], order: Order) -> Result<Self> {
        let size = checked_size(shape)?;
        let is_line = size <= 1 || shape.contains(&size);
        let contiguous = [is_line || order == Order::C, is_line || order == Order::F];
        let strides = contiguous_strides(shape, order);
        Ok(Self { shape: dims_of(shape), strides, offset: 0, capacity: size, size, order, contiguous })
    }

    /// Another layout in the same buffer, whose first element is `shift` past this one's.
    pub(crate) fn derive(&self, shape: Dims<usize>, strides: Dims<isize>, shift: i64) -> Result<Self> {
        Self::new(shape, strides, (self.offset as i64).saturating_add(shift), self.capacity, self.order)
    }

    /// The layout that has the listed axes of this one, in that order.
    pub(crate) fn select_axes(&self, axes: impl IntoIterator<Item = usize>) -> Result<Self> {
        let (shape, strides) = axes.into_iter().map(|axis| (self.shape[axis], self.strides[axis])).unzip();
        self.derive(shape, strides, 0)
    }

    #[inline]
    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub(crate) fn strides(&self) -> &[isize] {
        &self.strides
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn order(&self) -> Order {
        self.order
    }

    /// How far the elements of a non-empty layout lie before and after its first.
    pub(crate) fn reach(&self) -> (i64, i64) {
        reach(&self.shape, &self.strides)
    }

    /// The constant step of a walk in `order`, if there is one.
    #[inline]
    pub(crate) fn step(&self, order: Order) -> Option<isize> {
        if self.is_contiguous(order) {
            return Some(1);
        }
        let (len, step) = run(&self.shape, &self.strides, order);
        (len == self.size).then_some(step)
    }

    /// How many elements a walk in C order takes with one step, and that step.
    pub(crate) fn run(&self) -> (usize, isize) {
        run(&self.shape, &self.strides, Order::C)
    }

    #[inline(always)]
    pub(crate) fn is_contiguous(&self, order: Order) -> bool {
        self.contiguous[order as usize]
    }

    /// Whether this has the order and all the strides of a new array of its shape.
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    pub(crate) fn is_plain(&self) -> bool {
        let mut axes = self.shape.iter().zip(&self.strides).rev();
        let walked = axes.try_fold(1, |step, (&extent, &stride)| (stride == step).then(|| step * extent as isize));
        self.order == Order::C && self.size > 0 && walked.is_some()
    }

    /// Where the element at `indices` lies. Negative indices count from the end.
    pub(crate) fn locate(&self, indices: &[isize]) -> Result<usize> {
        let rank = self.shape.len();
        ensure!(indices.len() == rank, Index, "{} indices for an array of {rank} axes", indices.len());
        let mut offset = self.offset as isize;
        for (axis, &index) in indices.iter().enumerate() {
            let index = resolve_index(index, self.shape[axis], axis)?;
            offset = offset.wrapping_add((index as isize).wrapping_mul(self.strides[axis]));
        }
        Ok(offset as usize)
    }

    /// Where the element lies that is number `index`, below the size, in C order.
    pub(crate) fn locate_flat(&self, mut index: usize) -> usize {
        let mut offset = self.offset as isize;
        for (&extent, &stride) in self.shape.iter().zip(&self.strides).rev() {
            offset += (index % extent) as isize * stride;
            index /= extent;
        }
        offset as usize
    }
}
