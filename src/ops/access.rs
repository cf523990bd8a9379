//! Single elements, and copies out.

use bytemuck::checked::cast_slice;

use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::{DType, Element, Scalar};
use crate::error::{Result, ensure, named};
use crate::layout::{Order, resolve_place};

impl NDArray {
    /// The element at `indices`. Negative ones count from the end.
    pub fn get(&self, indices: &[isize]) -> Result<Scalar> {
        named("get", || Ok(self.read(self.layout().locate(indices)?)))
    }

    /// Sets the element at `indices`. An integer has to fit the dtype.
    pub fn set(&self, indices: &[isize], value: impl Into<Scalar>) -> Result<()> {
        named("set", || self.write_checked(self.layout().locate(indices)?, value.into()))
    }

    /// The only element.
    pub fn item(&self) -> Result<Scalar> {
        named("item", || {
            ensure!(self.size() == 1, Shape, "an array of shape {:?} is not one value", self.shape());
            Ok(self.read(self.layout().offset()))
        })
    }

    /// The element that is number `index` in C order, whatever the layout.
    pub fn item_at(&self, index: isize) -> Result<Scalar> {
        named("item", || Ok(self.read(self.locate_flat(index)?)))
    }

    /// Sets the element that is number `index` in C order.
    pub fn set_item(&self, index: isize, value: impl Into<Scalar>) -> Result<()> {
        named("setItem", || self.write_checked(self.locate_flat(index)?, value.into()))
    }

    fn locate_flat(&self, index: isize) -> Result<usize> {
        Ok(self.layout().locate_flat(resolve_place(index, self.size(), "elements")?))
    }

    fn write_checked(&self, offset: usize, value: Scalar) -> Result<()> {
        self.check_writable()?;
        value.check_fits(self.dtype())?;
        self.write(offset, value);
        Ok(())
    }

    /// The elements in C order, cast to `T` as by [`astype`](Self::astype).
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        named("toVec", || {
            // Any non-zero byte of a `bool` array is true, but Rust's `bool` has to be 0 or 1.
            let source = if self.dtype() == DType::Bool { self.astype(DType::UInt8)? } else { self.clone() };
            let array = source.contiguous_as(T::DTYPE, Order::C)?;
            let mut values = try_with_capacity(array.size())?;
            values.extend_from_slice(cast_slice::<u8, T>(array.elements()));
            Ok(values)
        })
    }

    /// The little-endian bytes of the elements, walked in `order`.
    pub fn tobytes(&self, order: Order) -> Result<Vec<u8>> {
        named("tobytes", || {
            let array = self.contiguous_as(self.dtype(), order)?;
            let mut bytes = try_with_capacity(array.elements::<u8>().len())?;
            bytes.extend_from_slice(array.elements());
            Ok(bytes)
        })
    }
}
