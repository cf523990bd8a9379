//! Working memory, allocated before any thread starts.

use bytemuck::Zeroable;
use smallvec::SmallVec;

use super::Factor;
use crate::buffer::try_filled;
use crate::error::Result;
use crate::parallel::SCRATCH_GAP;

/// Zeroed elements, aligned for vectors.
pub(crate) struct Scratch<T: Factor>(Vec<T::Vector>);

impl<T: Factor> Scratch<T> {
    #[inline(never)]
    pub(crate) fn new(len: usize) -> Result<Self> {
        try_filled(len.div_ceil(T::LANES), T::Vector::zeroed()).map(Self)
    }

    /// Room for `threads` parts of `len` elements, well apart.
    pub(super) fn for_threads(threads: usize, len: usize) -> Result<Self> {
        let gap = if threads > 1 { SCRATCH_GAP / size_of::<T>() } else { T::LANES };
        Self::new(threads * (len.next_multiple_of(T::LANES) + gap))
    }

    #[inline(never)]
    pub(super) fn parts(&mut self, threads: usize) -> SmallVec<[&mut [T]; 8]> {
        let len = self.len() / threads;
        self.chunks_exact_mut(len).collect()
    }
}

impl<T: Factor> std::ops::Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Factor> std::ops::DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
