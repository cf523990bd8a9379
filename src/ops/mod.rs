//! The public operations, a file for each family: check, plan, run.

mod access;
mod bias;
mod copy;
pub(crate) mod create;
pub(crate) mod destination;
mod diagonals;
pub(crate) mod elementwise;
pub(crate) mod fusion;
mod histogram;
pub(crate) mod index;
mod join;
pub(crate) mod nd4j;
mod normalise;
pub(crate) mod operand;
mod operators;
mod order;
mod pad;
mod parts;
mod print;
pub(crate) mod products;
pub(crate) mod reduce;
mod repetition;
mod running;
mod uneven;
mod views;

pub use bias::ChannelFormat;
pub use elementwise::{Elementwise, Output};
pub use fusion::{Fusion, Traced};
pub use histogram::Bins;
pub use index::IndexMode;
pub use operand::Operand;
pub use order::Side;
pub use pad::Padding;
pub use reduce::{Reduce, Reduction};
pub use repetition::Indexing;
