//! Sorting and selection.
//!
//! Elements of every dtype become signed integer keys that have the same order, so there are two sorts, not
//! thirteen. Long runs go by radix, short ones by counting comparisons in vectors, and many short ones by a
//! network. None of these branches on the data.

mod best;
mod coding;
mod digit;
mod indexed;
mod key;
mod network;
mod podium;
mod radix;
mod search;
mod short;
mod sieve;
#[cfg(test)]
mod tests;

pub(crate) use best::gather_best;
pub(crate) use coding::Coding;
pub(crate) use digit::Table;
pub(crate) use key::Key;
pub(crate) use network::{argsort_rows, full_group, network_spare, sort_rows};
pub(crate) use podium::{least_of_rows, suits_podium};
pub(crate) use radix::{SHARED_FROM, Sorter};
pub(crate) use search::Sorted;

/// The keys that a thread takes at a time in a plain pass.
const CHUNK: usize = 1 << 14;
