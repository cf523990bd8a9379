//! ND4J's `shapeInfo`: `[rank, …shape, …strides, type bits, ews, order]`.
//!
//! People store these numbers, so their meaning never changes.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Dims, Layout, MAX_RANK, MAX_SIZE, Order};
use crate::ops::operand::Operand;

const EMPTY_BIT: i64 = 1 << 3;
const UNSIGNED_BIT: i64 = 1 << 23;

fn type_bits(dtype: DType) -> i64 {
    match dtype {
        DType::BFloat16 => 1 << 11,
        DType::Float16 => 1 << 12,
        DType::Float32 => 1 << 13,
        DType::Float64 => 1 << 14,
        DType::Int8 => 1 << 15,
        DType::Int16 => 1 << 16,
        DType::Int32 => 1 << 17,
        DType::Int64 => 1 << 18,
        DType::Bool => 1 << 19,
        DType::UInt8 => 1 << 15 | UNSIGNED_BIT,
        DType::UInt16 => 1 << 16 | UNSIGNED_BIT,
        DType::UInt32 => 1 << 17 | UNSIGNED_BIT,
        DType::UInt64 => 1 << 18 | UNSIGNED_BIT,
    }
}

fn order_code(order: Order) -> i64 {
    if order == Order::C { b'c' } else { b'f' }.into()
}

/// What a `shapeInfo` says. Its element-wise stride follows from the rest, and is not read.
pub(crate) struct Descriptor {
    shape: Dims<usize>,
    strides: Dims<isize>,
    pub(crate) dtype: DType,
    order: Order,
}

impl Descriptor {
    pub(crate) fn parse(info: &[i64]) -> Result<Self> {
        let [rank, ref axes @ .., bits, _, order] = *info else {
            return Err(fault!(Argument, "a shapeInfo has at least 4 numbers, not {}", info.len()));
        };
        ensure!((0..=MAX_RANK as i64).contains(&rank), Shape, "rank {rank} is not from 0 to {MAX_RANK}");
        let (wanted, given) = (2 * rank as usize + 4, info.len());
        ensure!(wanted == given, Argument, "a shapeInfo of rank {rank} has {wanted} numbers, not {given}");
        let (shape, strides) = axes.split_at(rank as usize);
        let is_within = axes.iter().all(|number| number.unsigned_abs() <= MAX_SIZE as u64);
        ensure!(is_within, Shape, "shape {shape:?} with strides {strides:?} is past the limit of {MAX_SIZE}");
        ensure!(shape.iter().all(|&extent| extent >= 0), Shape, "shape {shape:?} has a negative extent");
        let is_possible = bits & EMPTY_BIT == 0 || shape.contains(&0);
        ensure!(is_possible, Shape, "the type bits {bits} say empty, but shape {shape:?} has elements");

        let dtype = DType::ALL.iter().copied().find(|&dtype| type_bits(dtype) == bits & !EMPTY_BIT);
        let known_order = [Order::C, Order::F].into_iter().find(|&known| order_code(known) == order);
        Ok(Self {
            shape: shape.iter().map(|&extent| extent as usize).collect(),
            strides: strides.iter().map(|&stride| stride as isize).collect(),
            dtype: dtype.ok_or_else(|| fault!(DType, "no dtype has the type bits {bits}"))?,
            order: known_order.ok_or_else(|| fault!(Argument, "the order is 99 (C) or 102 (F), not {order}"))?,
        })
    }

    /// The array that this lays out over a copy of `data`, whose first element is the array's.
    pub(crate) fn lay_over(self, data: Operand) -> Result<NDArray> {
        let layout = Layout::new(self.shape, self.strides, 0, data.shape().iter().product(), self.order)?;
        let is_writable = !layout.overlaps_itself()?;
        let copy = NDArray::full(&Dims::from_slice(data.shape()), data, self.dtype, Order::C)?;
        Ok(NDArray::from_parts(copy.buffer().clone(), layout, self.dtype, is_writable))
    }
}

impl NDArray {
    /// ND4J's descriptor: `[rank, …shape, …strides, type bits, ews, 99 or 102]`, the last for C or F order.
    ///
    /// ```
    /// use ndlane::{DType, NDArray, Order};
    ///
    /// let a = NDArray::zeros(&[2, 3], DType::Float32, Order::F)?;
    /// assert_eq!(a.shape_info(), [2, 2, 3, 1, 2, 8192, 1, 102]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn shape_info(&self) -> Vec<i64> {
        let mut info = vec![self.ndim() as i64];
        info.extend(self.shape().iter().map(|&extent| extent as i64));
        info.extend(self.strides().iter().map(|&stride| stride as i64));
        let bits = type_bits(self.dtype()) | if self.size() == 0 { EMPTY_BIT } else { 0 };
        info.extend([bits, self.ews() as i64, order_code(self.order())]);
        info
    }

    /// The array that `info` lays out over a copy of the elements of `data`, in C order and cast to its dtype.
    ///
    /// The strides count from the first of them and may reach none outside. If elements overlap, it is read-only.
    pub fn from_shape_info(info: &[i64], data: &NDArray) -> Result<NDArray> {
        named("fromShapeInfo", || Descriptor::parse(info)?.lay_over(data.into()))
    }

    /// Whether `other` has the same shape, strides and dtype.
    pub fn same_layout(&self, other: &NDArray) -> bool {
        self.shape() == other.shape() && self.strides() == other.strides() && self.dtype() == other.dtype()
    }
}
