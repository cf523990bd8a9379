//! The public operations, a file for each family: check, plan, run.

mod access;
mod bias;
mod copy;
mod create;
pub(crate) mod destination;
pub(crate) mod elementwise;
pub(crate) mod fusion;
pub(crate) mod operand;
mod operators;
pub(crate) mod reduce;
mod views;

pub use bias::Format;
pub use elementwise::{Elementwise, Output};
pub use fusion::{Fusion, Traced};
pub use operand::Operand;
pub use reduce::{Reduce, Reduction};
