//! A cast of a plain run, through as many kernels as it takes.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::cast::{self, Cast};
use super::kernel::{Kernel, Rows};
use crate::dtype::DType;

/// The elements that pass from one kernel to the next at a time.
const BATCH: usize = 512;

/// Casts runs of one dtype to another.
pub(crate) struct Converter {
    kernels: SmallVec<[Kernel; 3]>,
    sizes: [usize; 2],
}

impl Converter {
    pub(crate) fn new(from: DType, to: DType) -> Self {
        let mut converter = Self { kernels: SmallVec::new(), sizes: [from.itemsize(), to.itemsize()] };
        converter.push(from, to);
        converter
    }

    fn push(&mut self, from: DType, to: DType) {
        match cast::between(from, to) {
            Cast::Same => {}
            Cast::Direct(kernel) => self.kernels.push(kernel),
            Cast::Through(between) => {
                self.push(from, between);
                self.push(between, to);
            }
        }
    }

    /// Whether the cast keeps every bit.
    pub(crate) fn is_copy(&self) -> bool {
        self.kernels.is_empty()
    }

    /// Fills `target` from the elements of `source` that begin at number `first`.
    pub(crate) fn run(&self, source: &[u8], first: usize, target: &mut [u8]) {
        let [from, to] = self.sizes;
        let source = &source[first * from..][..target.len() / to * from];
        if self.is_copy() {
            return target.copy_from_slice(source);
        }
        assert!(source.as_ptr().addr().is_multiple_of(from) && target.as_ptr().addr().is_multiple_of(to));
        let mut between = [MaybeUninit::<[u64; BATCH]>::uninit(); 2];
        for (source, target) in source.chunks(BATCH * from).zip(target.chunks_mut(BATCH * to)) {
            let mut input = source.as_ptr().cast_mut();
            for (step, kernel) in self.kernels.iter().enumerate() {
                let is_last = step + 1 == self.kernels.len();
                let output = if is_last { target.as_mut_ptr() } else { between[step % 2].as_mut_ptr().cast() };
                // SAFETY: both are aligned and distinct, and have room for this many elements of the kernel's types.
                unsafe { kernel.run(&[Rows::new(input, 0)], Rows::new(output, 0), 1, source.len() / from) };
                input = output;
            }
        }
    }
}
