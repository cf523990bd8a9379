//! Loops over plain runs of elements. They know no shapes.

pub(crate) mod bins;
pub(crate) mod cast;
pub(crate) mod convert;
mod cursor;
pub(crate) mod distance;
pub(crate) mod elementwise;
pub(crate) mod fold;
pub(crate) mod gemm;
pub(crate) mod indexed;
pub(crate) mod kernel;
pub(crate) mod locate;
pub(crate) mod math;
pub(crate) mod nonzero;
pub(crate) mod normalise;
pub(crate) mod repeat;
pub(crate) mod scan;
pub(crate) mod sort;
pub(crate) mod spread;
pub(crate) mod strided;
pub(crate) mod summary;
