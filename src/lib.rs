//! N-dimensional arrays with NumPy's semantics, on SIMD and threads.

mod error;
mod kernels;
mod parallel;
mod simd;
#[cfg(test)]
mod testing;
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
mod wasm;

pub use error::{Error, ErrorKind, Result};
pub use parallel::{set_threads, threads};
