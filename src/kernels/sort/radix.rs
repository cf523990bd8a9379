//! Radix sort and selection.
//!
//! Digits are cut from the span of the keys at hand, so bits that they share cost nothing. A run that fits in
//! cache is sorted from a low digit up, and then on any lower bits where keys tie. A longer one is split on its highest
//! digit first, which is also how threads share it. Every pass is stable, so the number of threads changes nothing.

use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use super::digit::{DIGIT_BITS, Digit, Table};
use super::key::extremes;
use super::{Key, short};
use crate::parallel::{self, Disjoint};

/// The most bytes of keys that go through repeated passes: they and their copy stay in L2.
const CACHED_BYTES: usize = 256 * 1024;
/// With more digits than this, only the highest are sorted on at first.
const MOST_PASSES: u32 = 4;
/// The fewest keys that threads split together.
pub(crate) const SHARED_FROM: usize = 96 * 1024;
/// Neighbouring small buckets are finished together, in runs of up to this many keys.
const GROUP: usize = 3072;
const TABLES_PER_THREAD: usize = 4;

/// Sorts with borrowed tables, on as many threads as they are enough for.
pub(crate) struct Sorter<'a> {
    tables: &'a mut [Table],
    /// Low bits in which keys that are otherwise equal already rise.
    pub(super) settled_bits: u32,
}

impl<'a> Sorter<'a> {
    /// How many tables a sorter on `threads` threads needs.
    pub(crate) fn tables_for(threads: usize) -> usize {
        if threads > 1 { threads * TABLES_PER_THREAD } else { 1 }
    }

    pub(crate) fn new(tables: &'a mut [Table]) -> Self {
        Self { tables, settled_bits: 0 }
    }

    pub(crate) fn threads_for(&self, len: usize) -> usize {
        if len < SHARED_FROM { 1 } else { self.tables.len().div_ceil(TABLES_PER_THREAD) }
    }

    /// Writes `keys` to `sorted` in rising order, and leaves `keys` in disorder.
    #[inline]
    pub(crate) fn sort<K: Key>(&mut self, keys: &mut [K], sorted: &mut [K]) {
        if keys.len() <= short::longest::<K>() { short::sort(keys, sorted) } else { self.arrange(keys, sorted, true) }
    }

    /// Sets `found[i]` to the key that sorting would put at `ranks[i]`, which rise. Overwrites `keys` and `spare`.
    pub(crate) fn select<K: Key>(&mut self, keys: &mut [K], spare: &mut [K], ranks: &[u32], found: &mut [K]) {
        self.select_from(keys, spare, 0, ranks, found);
    }

    /// The same where the least key has rank `first`.
    pub(super) fn select_from<K: Key>(
        &mut self,
        keys: &mut [K],
        spare: &mut [K],
        first: usize,
        ranks: &[u32],
        found: &mut [K],
    ) {
        if keys.len() <= short::longest::<K>() {
            short::sort(keys, spare);
            return found.iter_mut().zip(ranks).for_each(|(found, &rank)| *found = spare[rank as usize - first]);
        }
        let mut done = self.sift(keys, spare, first, ranks, found);
        if done == ranks.len() {
            return;
        }
        let (base, bits) = self.span(keys);
        if bits == 0 {
            return found.fill(base);
        }
        let digit = self.split(keys, spare, base, bits);
        while done < ranks.len() {
            let Range { start, end } = digit.bucket(spare, ranks[done] as usize - first);
            let inside = done..ranks.partition_point(|&rank| (rank as usize) < first + end);
            done = inside.end;
            let (keys, spare) = (&mut spare[start..end], &mut keys[start..end]);
            self.select_from(keys, spare, first + start, &ranks[inside.clone()], &mut found[inside]);
        }
    }

    /// Sorts `keys`, ending in `other` if `moved` and in place otherwise.
    fn arrange<K: Key>(&mut self, keys: &mut [K], other: &mut [K], moved: bool) {
        let len = keys.len();
        let in_other = if len <= short::longest::<K>() {
            short::sort(keys, other);
            true
        } else if keys.is_sorted() {
            false
        } else {
            let (base, bits) = self.span(keys);
            let widest = (len.ilog2() + 1).min(DIGIT_BITS);
            let mut passes = bits.div_ceil(widest);
            if passes > 1 && size_of_val(keys) > CACHED_BYTES {
                let digit = self.split(keys, other, base, bits);
                return self.finish_split(digit, other, keys, !moved);
            }
            let (mut digit_bits, mut shift) = (bits.div_ceil(passes.max(1)), self.settled_bits);
            if passes > MOST_PASSES {
                // The highest digits tell most keys apart, but the exponent of a double fills one to little effect.
                passes = 2 + u32::from(self.settled_bits + bits > f64::MANTISSA_DIGITS + 2);
                (digit_bits, shift) = (widest, shift + bits - passes * widest);
            }
            let (mut from, mut to) = (&mut *keys, &mut *other);
            // Threads would pass the keys between their caches, which costs more than they gain.
            let mut sorter = Sorter::new(if passes > 1 { &mut self.tables[..1] } else { &mut *self.tables });
            for pass in 0..passes {
                sorter.pass(Digit { base, shift: shift + pass * digit_bits, bits: digit_bits }, from, to);
                (from, to) = (to, from);
            }
            if shift > self.settled_bits {
                self.break_ties(from, to, base, shift);
            }
            passes % 2 == 1
        };
        match (in_other, moved) {
            (false, true) => other.copy_from_slice(keys),
            (true, false) => keys.copy_from_slice(other),
            _ => {}
        }
    }

    /// Finishes `keys` that rise but for the bits below `shift` of their distances from `base`. Overwrites `spare`.
    fn break_ties<K: Key>(&mut self, keys: &mut [K], spare: &mut [K], base: K, shift: u32) {
        let mut done = 0;
        while let Some(fall) = keys[done..].windows(2).position(|pair| pair[1] < pair[0]) {
            let (at, high) = (done + fall, |key: &K| key.above(base) >> shift);
            let is_tied = |key: &&K| high(key) == high(&keys[at]);
            let start = at - keys[..at].iter().rev().take_while(is_tied).count();
            done = at + keys[at..].iter().take_while(is_tied).count();
            self.arrange(&mut keys[start..done], &mut spare[start..done], false);
        }
    }

    /// The least and the greatest of `keys`.
    pub(crate) fn extremes<K: Key>(&self, keys: &[K]) -> (K, K) {
        const PARTS: usize = 32;
        let threads = self.threads_for(keys.len());
        if threads == 1 {
            return extremes(keys);
        }
        let mut found = [[keys[0]; 2]; PARTS];
        parallel::for_each_chunk(&mut found, 1, threads, |part, found| {
            found[0] = extremes(&keys[part_of(keys.len(), part, PARTS)]).into();
        });
        extremes(found.as_flattened())
    }

    /// A base below every key, and how many unsettled bits the distances from it have.
    fn span<K: Key>(&self, keys: &[K]) -> (K, u32) {
        let (least, greatest) = self.extremes(keys);
        let base = least & K::truncate(-1 << self.settled_bits);
        (base, u64::BITS - (greatest.above(base) >> self.settled_bits).leading_zeros())
    }

    /// One pass on the highest digit.
    fn split<K: Key>(&mut self, keys: &[K], target: &mut [K], base: K, span_bits: u32) -> Digit<K> {
        let bits = (keys.len().ilog2() - 1).min(DIGIT_BITS).min(span_bits);
        let digit = Digit { base, shift: self.settled_bits + span_bits - bits, bits };
        self.pass(digit, keys, target);
        digit
    }

    /// Copies `keys` to `target` in the order of `digit`.
    fn pass<K: Key>(&mut self, digit: Digit<K>, keys: &[K], target: &mut [K]) {
        let (threads, target) = (self.threads_for(keys.len()), AtomicPtr::new(target[..keys.len()].as_mut_ptr()));
        let mut total = 0_u32;
        let mut count_to_place = |count: &mut u32| (*count, total) = (total, total.wrapping_add(*count));
        if threads == 1 {
            let table = &mut self.tables[0];
            digit.count(keys, table);
            let (blocks, _) = table[..(1 << digit.bits).max(4)].as_chunks_mut::<4>();
            blocks.iter_mut().for_each(|block| block.iter_mut().for_each(&mut count_to_place));
            // SAFETY: the places are the running total of the counts, and this thread has all of `target`.
            return unsafe { digit.scatter(keys, table, target.load(Relaxed)) };
        }
        let parts = self.tables.len();
        parallel::for_each_chunk(self.tables, 1, threads, |part, table| {
            digit.count(&keys[part_of(keys.len(), part, parts)], &mut table[0]);
        });
        for value in 0..1 << digit.bits {
            self.tables.iter_mut().for_each(|table| count_to_place(&mut table[value]));
        }
        parallel::for_each_chunk(self.tables, 1, threads, |part, table| {
            // SAFETY: the running total gave each part its own places for each digit, as many as it counted.
            unsafe { digit.scatter(&keys[part_of(keys.len(), part, parts)], &mut table[0], target.load(Relaxed)) };
        });
    }

    /// Sorts each bucket of `keys`, which are split on `digit`.
    fn finish_split<K: Key>(&mut self, digit: Digit<K>, keys: &mut [K], other: &mut [K], moved: bool) {
        const PROBES: usize = 128;
        let (len, threads, settled_bits) = (keys.len(), self.threads_for(keys.len()), self.settled_bits);
        if threads == 1 {
            return self.finish_buckets(digit, keys, other, moved);
        }
        // Cutting around the buckets at even probes leaves pieces that are either short or a single bucket.
        let mut cuts = [len; 2 * PROBES + 1];
        let mut end = 0;
        for probe in 0..PROBES {
            let bucket = digit.bucket(keys, probe * len.div_ceil(PROBES));
            (cuts[2 * probe], cuts[2 * probe + 1]) = (bucket.start.max(end), bucket.end);
            end = bucket.end;
        }
        let piece = |index: usize| cuts[index]..cuts[index + 1];
        let needs_all_threads = |index: &usize| piece(*index).len() > len.div_ceil((2 * threads).min(PROBES));
        for index in (0..2 * PROBES).filter(needs_all_threads) {
            self.arrange(&mut keys[piece(index)], &mut other[piece(index)], moved);
        }
        let (keys, other) = (Disjoint::new(keys), Disjoint::new(other));
        parallel::for_each_with(&mut self.tables[..threads], 2 * PROBES, |table, index| {
            if !needs_all_threads(&index) {
                // SAFETY: pieces do not overlap, and each is claimed once.
                let (keys, other) = unsafe { (keys.part(piece(index)), other.part(piece(index))) };
                Sorter { tables: std::slice::from_mut(table), settled_bits }.finish_buckets(digit, keys, other, moved);
            }
        });
    }

    fn finish_buckets<K: Key>(&mut self, digit: Digit<K>, keys: &mut [K], other: &mut [K], moved: bool) {
        let mut start = 0;
        while start < keys.len() {
            let rest = &keys[start..];
            let len = match rest.get(GROUP).map(|&key| digit.of(key)) {
                None => rest.len(),
                Some(next) if next == digit.of(rest[0]) => rest.partition_point(|&key| digit.of(key) == next),
                Some(next) => rest[..GROUP].partition_point(|&key| digit.of(key) < next),
            };
            self.arrange(&mut keys[start..start + len], &mut other[start..start + len], moved);
            start += len;
        }
    }
}

/// One of `parts` nearly equal parts of `len` keys.
pub(super) fn part_of(len: usize, part: usize, parts: usize) -> Range<usize> {
    let bound = |part: usize| parallel::part_start(part, len, parts);
    bound(part)..bound(part + 1)
}
