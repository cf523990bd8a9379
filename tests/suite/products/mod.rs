//! Products and distances, against plain loops.

mod contraction;
mod distance;
mod matmul;

use ndlane::{DType, NDArray, Order, Slice};
use rand_core::{RngCore, SeedableRng};

use crate::support::{sliced, values};

/// Seeded arrays.
struct Source(rand_pcg::Pcg32);

impl Source {
    fn new(seed: u64) -> Self {
        Self(SeedableRng::seed_from_u64(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn filled(&mut self, shape: &[usize], dtype: DType, value: impl Fn(u32) -> f64) -> NDArray {
        let values: Vec<f64> = (0..shape.iter().product()).map(|_| value(self.0.next_u32())).collect();
        NDArray::from_slice(&values, shape).unwrap().astype(dtype).unwrap()
    }

    /// Integers from −4 to 4, whose products add up exactly in any order.
    fn whole(&mut self, shape: &[usize], dtype: DType) -> NDArray {
        self.filled(shape, dtype, |bits| f64::from(bits % 9) - 4.0)
    }

    /// Values from −1 to 1.
    fn fractions(&mut self, shape: &[usize], dtype: DType) -> NDArray {
        self.filled(shape, dtype, |bits| f64::from(bits as i32) / f64::from(i32::MAX))
    }

    /// The same values in C order, F order, reversed, or spaced out.
    fn relaid(&mut self, array: &NDArray) -> NDArray {
        let (shape, dtype) = (array.shape(), array.dtype());
        let order = [Order::C, Order::F][self.below(2)];
        let steps: Vec<isize> = shape.iter().map(|_| [1, 1, 1, 1, -1, 2][self.below(6)]).collect();
        let room: Vec<usize> = shape.iter().zip(&steps).map(|(extent, step)| extent * step.unsigned_abs()).collect();
        let specs: Vec<Slice> = steps.iter().map(|&step| Slice::Range { start: None, stop: None, step }).collect();
        let view = NDArray::zeros(&room, dtype, order).unwrap().slice(&specs).unwrap();
        view.assign(array).unwrap();
        view
    }
}

fn counting(shape: &[usize]) -> NDArray {
    let values: Vec<f64> = (0..shape.iter().product::<usize>()).map(|value| value as f64).collect();
    NDArray::from_slice(&values, shape).unwrap()
}

/// The bytes that `compute` gives on one thread and on all.
fn on_one_thread_and_all(compute: impl Fn() -> NDArray) -> [Vec<u8>; 2] {
    [1, usize::MAX].map(|threads| {
        ndlane::set_threads(threads);
        compute().tobytes(Order::C).unwrap()
    })
}
