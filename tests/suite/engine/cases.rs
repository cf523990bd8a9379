//! Seeded arrays of any layout, and a walk over their elements that owes the engine nothing.

use ndlane::{DType, NDArray, Order, Scalar};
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

pub fn values(array: &NDArray) -> Vec<f64> {
    scalars(array).into_iter().map(Scalar::to_f64).collect()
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
