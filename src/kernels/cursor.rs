//! Keeps the addresses of a loop in the form that wasm loads take.

use std::hint::black_box;

/// An offset whose steps the compiler cannot follow. If it could, it would rewrite the addresses of a loop
/// in a form that costs an addition for each load; this way they stay a base and a constant.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub(crate) bytes: usize,
    all_ones: usize,
}

impl Cursor {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { bytes: 0, all_ones: black_box(usize::MAX) }
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.bytes = (self.bytes + bytes) & self.all_ones;
    }
}
