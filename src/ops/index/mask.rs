//! The elements that a mask picks. A mask has any dtype, and picks where it is not zero.

use bytemuck::cast_slice_mut;

use super::cycled;
use crate::array::NDArray;
use crate::dtype::{DType, with_width};
use crate::engine::{Program, map};
use crate::error::{Result, ensure, named};
use crate::kernels::nonzero;
use crate::layout::Order;
use crate::ops::operand::Operand;
use crate::ops::uneven;
use crate::parallel;

const CHUNK_LEN: usize = 16 * 1024;
/// The indices that are taken apart at a time, in cache.
const UNRAVELLED: usize = 1024;

/// From some flags and the number of the first, writes the bytes of an element for each that is set.
type Fill<'a> = &'a (dyn Fn(&[u8], usize, &mut [u8]) + Sync);

impl NDArray {
    /// The `int32` indices, in the flattened array, of the elements that are not zero.
    pub fn flatnonzero(&self) -> Result<NDArray> {
        named("flatnonzero", || {
            self.for_each_set(DType::Int32, &|flags, first, found| {
                nonzero::list(flags, first as i32, cast_slice_mut(found))
            })
        })
    }

    /// A vector with an element for each that this mask picks.
    fn for_each_set(&self, dtype: DType, fill: Fill<'_>) -> Result<NDArray> {
        let mask = self.contiguous_as(DType::Bool, Order::C)?;
        let flags: &[u8] = mask.elements();
        let chunk = |index: usize| &flags[index * CHUNK_LEN..flags.len().min((index + 1) * CHUNK_LEN)];
        let (chunks, count) = (flags.len().div_ceil(CHUNK_LEN), |index| nonzero::count(chunk(index)));
        uneven::from_parts(dtype, chunks, flags.len() as u64, &count, &|index, found| {
            fill(chunk(index), index * CHUNK_LEN, found)
        })
    }

    /// What this mask picks along `axis` of `array`, or from all its elements.
    fn picked_from(&self, array: &NDArray, axis: Option<isize>) -> Result<NDArray> {
        let (vector, _) = array.along(axis)?;
        if vector.ndim() > 1 || !vector.is_c_contiguous() || vector.size() < self.size() {
            return vector.take(self.flatnonzero()?, axis);
        }
        with_width!(vector.itemsize(), T => {
            let values: &[T] = vector.elements();
            self.for_each_set(vector.dtype(), &|flags, first, found| nonzero::pack(flags, &values[first..], cast_slice_mut(found)))
        })
    }

    /// The `int32` indices of the elements that are not zero, in C order: a row for each element.
    pub fn argwhere(&self) -> Result<NDArray> {
        named("argwhere", || {
            let (flat, shape) = (self.flatnonzero()?, self.shape());
            let (found, rank): (&[u32], usize) = (flat.elements(), shape.len());
            if rank == 1 {
                return flat.reshaped(&[found.len(), 1], Order::C);
            }
            NDArray::build(&[found.len(), rank], DType::Int32, |rows: &mut [u32]| {
                let threads = parallel::threads_for(rows.len() as u64 * 30);
                parallel::for_each_chunk(rows, UNRAVELLED * rank.max(1), threads, |chunk, rows| {
                    nonzero::unravel(&found[chunk * UNRAVELLED..], shape, rows);
                });
                Ok(())
            })
        })
    }

    /// The `int32` indices of the elements that are not zero, in C order: a vector for each axis.
    pub fn nonzero(&self) -> Result<Vec<NDArray>> {
        named("nonzero", || {
            ensure!(self.ndim() > 0, Shape, "needs at least 1 axis, but the shape is []");
            let columns = self.argwhere()?.unstack(1)?;
            columns.iter().map(|column| if self.ndim() == 1 { Ok(column.clone()) } else { column.copy() }).collect()
        })
    }

    /// The elements of `array` that this mask picks, with both flattened.
    pub fn extract(&self, array: &NDArray) -> Result<NDArray> {
        named("extract", || self.picked_from(array, None))
    }

    /// The sub-arrays along `axis`, or the elements of the flattened array, that the vector `condition` picks.
    pub fn compress(&self, condition: impl Into<Operand>, axis: Option<isize>) -> Result<NDArray> {
        let condition: Operand = condition.into();
        named("compress", || {
            let shape = condition.shape();
            ensure!(shape.len() == 1, Shape, "the condition has to be a vector, but its shape is {shape:?}");
            condition.into_array()?.picked_from(self, axis)
        })
    }

    /// Sets element `n`, in C order, to element `n` of `values`, repeated if they are too few, where `mask` picks it.
    pub fn putmask(&self, mask: impl Into<Operand>, values: impl Into<Operand>) -> Result<()> {
        let (mask, values): (Operand, Operand) = (mask.into(), values.into());
        named("putmask", || self.put_where(&mask.into_array()?, &values.to_array(self.dtype())?))
    }

    fn put_where(&self, mask: &NDArray, values: &NDArray) -> Result<()> {
        self.check_writable()?;
        let shape = self.shape();
        ensure!(mask.size() == self.size(), Shape, "a mask of shape {:?} does not fit shape {shape:?}", mask.shape());
        let mut program = Program::default();
        let mask = program.input(mask.reshaped(shape, Order::C)?);
        let mask = program.cast(mask, DType::Bool);
        let new = program.input(if values.shape() == shape { values.clone() } else { cycled(values, shape)? });
        let old = program.input(self.clone());
        let value = program.select(mask, new, old);
        map(&mut program, value, self)
    }
}
