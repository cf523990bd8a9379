//! Fills arrays on all threads where an attempt at a value may fail, or take more draws than one.
//!
//! No draw gives more than a known number of values, so a round makes just the draws that could fill what is missing.
//! Each chunk of them starts as if no attempt reached into it, and is done again in the rare case that one did.

use bytemuck::Pod;

use super::CHUNK_LEN;
use super::stream::Stream;
use crate::buffer::try_filled;
use crate::error::Result;
use crate::parallel::{self, Disjoint};

/// What came of making attempts until some number of draws was spent.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub(super) values: usize,
    /// How many draws the last attempt took beyond that number.
    pub(super) overrun: usize,
}

/// Makes attempts for a number of draws, and writes their values to the start of a slice with room for them.
pub(super) type Attempts<'a, T> = &'a (dyn Fn(&mut Stream, usize, &mut [T]) -> Outcome + Sync);

/// Fills `values` as one thread would, and returns the fewer than `per_draw` at the end that are left.
pub(super) fn fill<'a, T: Pod + Send>(
    stream: &mut Stream,
    mut values: &'a mut [T],
    per_draw: usize,
    attempts: Attempts<'_, T>,
) -> Result<&'a mut [T]> {
    while let draws @ 1.. = values.len() / per_draw {
        let threads = parallel::threads_for(draws as u64 * 128);
        let filled = if threads > 1 && draws > CHUNK_LEN {
            round(stream, &mut values[..draws * per_draw], per_draw, threads, attempts)?
        } else {
            attempts(stream, draws, values).values
        };
        values = &mut values[filled..];
    }
    Ok(values)
}

/// Spends a draw for each `per_draw` of `values`, and returns how many that filled.
fn round<T: Pod + Send>(
    stream: &mut Stream,
    values: &mut [T],
    per_draw: usize,
    threads: usize,
    attempts: Attempts<'_, T>,
) -> Result<usize> {
    let (draws, start) = (values.len() / per_draw, stream.clone());
    let bound = |chunk: usize| draws.min(chunk * CHUNK_LEN);
    let from_draw = |first: usize, count: usize, room: &mut [T]| {
        let mut own = start.clone();
        own.skip(first);
        attempts(&mut own, count, room)
    };
    let (mut outcomes, rooms) = (try_filled(draws.div_ceil(CHUNK_LEN), Outcome::default())?, Disjoint::new(values));
    parallel::for_each_chunk(&mut outcomes, 1, threads, |chunk, outcome| {
        // SAFETY: each chunk has its own values.
        let room = unsafe { rooms.part(bound(chunk) * per_draw..bound(chunk + 1) * per_draw) };
        outcome[0] = from_draw(bound(chunk), bound(chunk + 1) - bound(chunk), room);
    });

    let (mut filled, mut spent) = (0, 0);
    for (chunk, mut outcome) in outcomes.into_iter().enumerate() {
        let (first, end) = (bound(chunk), bound(chunk + 1).max(spent));
        if spent == first {
            values.copy_within(first * per_draw..first * per_draw + outcome.values, filled);
        } else {
            outcome = from_draw(spent, end - spent, &mut values[filled..]);
        }
        (filled, spent) = (filled + outcome.values, end + outcome.overrun);
    }
    stream.skip(spent);
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    /// Attempts that take up to `most` draws, and of which half fail.
    fn attempt(most: u64, stream: &mut Stream, draws: usize, values: &mut [u64]) -> Outcome {
        let (mut spent, mut filled) = (0, 0);
        while spent < draws {
            let bits = stream.next_u64();
            stream.skip((bits % most) as usize);
            (values[filled], spent) = (bits, spent + 1 + (bits % most) as usize);
            filled += (bits >> 63) as usize;
        }
        Outcome { values: filled, overrun: spent - draws }
    }

    #[test]
    fn an_attempt_may_reach_into_later_chunks() {
        for (most, draws) in [(1, 3 * CHUNK_LEN), (4, 5 * CHUNK_LEN + 1), (3 * CHUNK_LEN as u64, 9 * CHUNK_LEN + 7)] {
            let (mut alone, mut wanted) = (Stream::new([1, 2, 3, 4]), vec![0; draws]);
            let (mut shared, mut found) = (alone.clone(), wanted.clone());
            let count = attempt(most, &mut alone, draws, &mut wanted).values;
            let attempts = |stream: &mut Stream, draws, room: &mut [u64]| attempt(most, stream, draws, room);
            let filled = round(&mut shared, &mut found, 1, parallel::threads(), &attempts).unwrap();
            assert!(found[..filled] == wanted[..count]);
            assert_eq!(shared, alone);
        }
    }
}
