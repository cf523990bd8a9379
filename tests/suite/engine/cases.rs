//! Seeded arrays of any layout, and a walk over their elements that owes the engine nothing.

use ndlane::{DType, NDArray, Order, Scalar, bf16, f16};
use rand_core::{RngCore, SeedableRng};

pub struct Cases(rand_pcg::Pcg32);

impl Cases {
    pub fn new(seed: u64) -> Self {
        Self(rand_pcg::Pcg32::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        (1..len).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }

    /// Extents on both sides of a vector, a chunk and a long row.
    pub fn shape(&mut self, most: usize) -> Vec<usize> {
        let mut room = most;
        let extents: Vec<usize> = (0..self.below(5))
            .map(|_| {
                let extent = self.pick(&[1, 1, 2, 3, 3, 4, 5, 7, 16, 17, 37, 64, 67, 130, 257, 700, 5000]).min(room);
                room /= extent;
                if self.one_in(60) { 0 } else { extent }
            })
            .collect();
        self.permutation(extents.len()).into_iter().map(|axis| extents[axis]).collect()
    }

    /// A shape that broadcasts to `shape`.
    pub fn within(&mut self, shape: &[usize]) -> Vec<usize> {
        if self.one_in(2) {
            return shape.to_vec();
        }
        let kept = &shape[self.below(shape.len() + 1) / 2..];
        kept.iter().map(|&extent| if self.one_in(3) { 1 } else { extent }).collect()
    }

    /// Strides that are permuted, stepped, padded and reversed, with the offset and the buffer length that they need.
    pub fn layout(&mut self, shape: &[usize]) -> (Vec<isize>, isize, usize) {
        let is_plain = self.one_in(3);
        let order =
            if is_plain || self.one_in(2) { (0..shape.len()).rev().collect() } else { self.permutation(shape.len()) };
        let (mut strides, mut offset) = (vec![0; shape.len()], self.below(3));
        let mut step = if is_plain { 1 } else { self.pick(&[1, 1, 1, 1, 2, 3, 4, 5]) };
        for axis in order {
            let (extent, is_reversed) = (shape[axis].max(1), !is_plain && self.one_in(5));
            strides[axis] = if is_reversed { -(step as isize) } else { step as isize };
            offset += if is_reversed { step * (extent - 1) } else { 0 };
            step = step * extent + usize::from(!is_plain && self.one_in(5));
        }
        (strides, offset as isize, step + 2)
    }

    /// A vector of whole numbers from 0 to 10, on which every dtype's arithmetic is exact.
    pub fn buffer(&mut self, len: usize, dtype: DType) -> NDArray {
        let pattern = NDArray::zeros(&[251], dtype, Order::C).unwrap();
        (0..251).for_each(|index| pattern.set(&[index], self.below(11) as i32).unwrap());
        let bytes = pattern.tobytes(Order::C).unwrap().repeat(len.div_ceil(251));
        NDArray::from_bytes(&bytes[..len * dtype.itemsize()], &[len], dtype, Order::C).unwrap()
    }

    /// A view of any layout, and the buffer that it lies in.
    pub fn view(&mut self, shape: &[usize], dtype: DType) -> (NDArray, NDArray) {
        let (strides, offset, len) = self.layout(shape);
        let buffer = self.buffer(len, dtype);
        (buffer.as_strided(shape, &strides, offset).unwrap(), buffer)
    }

    pub fn array(&mut self, shape: &[usize], dtype: DType) -> NDArray {
        self.view(shape, dtype).0
    }
}

/// The elements in C order, read one at a time.
pub fn scalars(array: &NDArray) -> Vec<Scalar> {
    (0..array.size()).map(|index| array.item_at(index as isize).unwrap()).collect()
}

/// The same as numbers, picked from the bytes that the array spans, which is much quicker without optimisation.
pub fn values(array: &NDArray) -> Vec<f64> {
    if array.size() == 0 {
        return Vec::new();
    }
    let reaches = array.shape().iter().zip(array.strides()).map(|(&extent, stride)| (extent as isize - 1) * stride);
    let (below, above) = reaches.fold((0, 0), |(below, above), reach| (below + reach.min(0), above + reach.max(0)));
    let span = array.as_strided(&[(above - below + 1) as usize], &[1], below).unwrap().tobytes(Order::C).unwrap();
    let (mut values, read) = (Vec::with_capacity(array.size()), reader(array.dtype()));
    walk(array.shape(), array.strides(), -below, &mut |index| values.push(read(&span, index)));
    values
}

fn walk(shape: &[usize], strides: &[isize], first: isize, visit: &mut dyn FnMut(usize)) {
    let [extent, inner @ ..] = shape else { return visit(first as usize) };
    let inner_strides = &strides[1..];
    for step in 0..*extent as isize {
        walk(inner, inner_strides, first + step * strides[0], visit);
    }
}

/// Reads the element with an index from bytes of `dtype`.
fn reader(dtype: DType) -> fn(&[u8], usize) -> f64 {
    fn element<T: bytemuck::Pod>(bytes: &[u8], index: usize) -> T {
        assert!((index + 1) * size_of::<T>() <= bytes.len());
        // SAFETY: it is in bounds, and any bits are a `T`.
        unsafe { bytes.as_ptr().cast::<T>().add(index).read_unaligned() }
    }
    match dtype {
        DType::Bool => |bytes, index| f64::from(bytes[index] != 0),
        DType::Int8 => |bytes, index| f64::from(bytes[index] as i8),
        DType::Int16 => |bytes, index| element::<i16>(bytes, index).into(),
        DType::Int32 => |bytes, index| element::<i32>(bytes, index).into(),
        DType::Int64 => |bytes, index| element::<i64>(bytes, index) as f64,
        DType::UInt8 => |bytes, index| bytes[index].into(),
        DType::UInt16 => |bytes, index| element::<u16>(bytes, index).into(),
        DType::UInt32 => |bytes, index| element::<u32>(bytes, index).into(),
        DType::UInt64 => |bytes, index| element::<u64>(bytes, index) as f64,
        DType::Float16 => |bytes, index| element::<f16>(bytes, index).into(),
        DType::BFloat16 => |bytes, index| element::<bf16>(bytes, index).into(),
        DType::Float32 => |bytes, index| element::<f32>(bytes, index).into(),
        DType::Float64 => element::<f64>,
        other => panic!("no reader for {other}"),
    }
}

pub fn values_as(array: &NDArray, shape: &[usize]) -> Vec<f64> {
    values(&array.broadcast_to(shape).unwrap())
}

/// `value` after a cast to `dtype`, by the path of single elements.
pub fn rounded(value: Scalar, dtype: DType) -> Scalar {
    let element = NDArray::zeros(&[], dtype, Order::C).unwrap();
    match value {
        Scalar::Int(whole) if dtype.is_integer() => {
            NDArray::from_bytes(&whole.to_le_bytes()[..dtype.itemsize()], &[], dtype, Order::C).unwrap().item().unwrap()
        }
        _ => element.set(&[], value).and_then(|()| element.item()).unwrap(),
    }
}
