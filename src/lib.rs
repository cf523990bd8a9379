//! N-dimensional arrays with NumPy's semantics, on SIMD and threads.
//!
//! ```
//! use ndlane::{NDArray, Slice};
//!
//! let a = NDArray::from_slice(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3])?;
//! let centred = &a - a.mean(0)?;
//! assert_eq!(centred.slice(&Slice::parse("-1, ::2")?)?.to_vec::<f32>()?, [1.5, 1.5]);
//! # Ok::<(), ndlane::Error>(())
//! ```
//!
//! Operations are methods of [`NDArray`]. [`Elementwise`] runs one into an existing array or in a chosen dtype, and a
//! [`Fusion`] runs several in one pass. The `f16` and `bf16` types are those of version 2 of the `half` crate.

mod array;
mod buffer;
mod dtype;
mod engine;
mod error;
pub mod io;
mod kernels;
mod layout;
mod ops;
mod parallel;
mod random;
pub mod shape;
mod simd;
mod sweep;
#[cfg(test)]
mod testing;
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
mod wasm;

pub use array::NDArray;
pub use dtype::{DType, Element, Scalar};
pub use error::{Error, ErrorKind, Result};
pub use half::{bf16, f16};
pub use kernels::distance::Metric;
pub use layout::{Axes, MAX_RANK, MAX_SIZE, Order, Slice};
pub use ops::nd4j::{Condition, Stats, Triangle};
pub use ops::{
    Bins, ChannelFormat, Elementwise, Fusion, IndexMode, Indexing, Operand, Output, Padding, Reduce, Reduction, Side,
    Traced,
};
pub use parallel::{set_threads, threads};
pub use random::Generator;
