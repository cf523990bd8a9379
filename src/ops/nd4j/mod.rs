//! What ND4J's array does and NumPy's has no name for.

pub(crate) mod descriptor;
mod fill;
mod flatten;
pub(crate) mod map;
mod matching;
mod stats;
mod tad;

pub use fill::Triangle;
pub use matching::Condition;
pub use stats::Stats;
