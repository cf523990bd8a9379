//! Loops over plain runs of elements. They know no shapes.

pub(crate) mod gemm;
pub(crate) mod math;
pub(crate) mod sort;
