use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg64;

use super::best::group_count;
use super::sieve::SIFTED_FROM;
use super::{Key, SHARED_FROM, Sorter, gather_best, network_spare, sort_rows};
use crate::testing::test;

const LENGTHS: [usize; 12] = [0, 1, 2, 4, 5, 17, 40, 41, 80, 81, 300, 2500];

/// Random bits, few values, a skewed spread, two tight clusters far apart, and a falling run.
fn samples<K: Key>(len: usize) -> [Vec<K>; 5] {
    let mut random = Pcg64::seed_from_u64(len as u64);
    let shapes: [fn(i64, usize) -> K; 5] = [
        |bits, _| K::truncate(bits),
        |bits, _| K::truncate(bits % 3),
        |bits, _| K::truncate(bits >> (bits & 63)),
        |bits, _| K::truncate(bits & 0x3fff) ^ if bits < 0 { K::MIN } else { K::MAX },
        |_, index| K::truncate(-(index as i64)),
    ];
    shapes.map(|shape| (0..len).map(|index| shape(random.next_u64() as i64, index)).collect())
}

fn stable_order<K: Key>(keys: &[K]) -> Vec<i32> {
    let mut order: Vec<i32> = (0..keys.len() as i32).collect();
    order.sort_by_key(|&index| keys[index as usize]);
    order
}

fn check_all<K: Key>(keys: &[K], threads: usize) {
    let (len, order) = (keys.len(), stable_order(keys));
    let expected: Vec<K> = order.iter().map(|&index| keys[index as usize]).collect();
    let mut tables = vec![[0; _]; Sorter::tables_for(threads)];
    let mut sorter = Sorter::new(&mut tables);

    let mut sorted = vec![K::MAX; len];
    sorter.sort(&mut keys.to_vec(), &mut sorted);
    assert!(sorted == expected, "sort of {len}");

    let mut indices = vec![0; len];
    sorter.argsort(keys, &mut vec![0; 2 * len], &mut indices);
    assert!(indices == order, "argsort of {len}");

    if len > 0 {
        let (ranks, mut found) = ([0, (len - 1) / 2, len / 2, len - 1], [K::MAX; 4]);
        sorter.select(&mut keys.to_vec(), &mut sorted, &ranks.map(|rank| rank as u32), &mut found);
        assert!(found == ranks.map(|rank| expected[rank]), "selection from {len}");
    }
}

#[test]
fn sorting_and_selection_agree_with_a_stable_comparison_sort() {
    for len in LENGTHS {
        samples::<i32>(len).iter().for_each(|keys| check_all(keys, 1));
        samples::<i64>(len).iter().for_each(|keys| check_all(keys, 1));
    }
}

#[test]
fn wide_keys_that_outgrow_the_cache_are_split_and_then_finished_in_groups() {
    samples::<i64>(33_000)[..3].iter().for_each(|keys| check_all(keys, 1));
}

#[test]
fn threads_share_narrow_keys() {
    samples::<i32>(SHARED_FROM + 3)[..3].iter().for_each(|keys| check_all(keys, 3));
}

#[test]
fn threads_share_a_bucket_that_holds_most_keys() {
    check_all(&samples::<i64>(SHARED_FROM + 3)[3], 2);
}

/// Checks what a sieve and a whole selection find, and returns how many of the ranks the sieve did.
fn check_selection<K: Key>(keys: &[K], ranks: &[u32]) -> usize {
    let (mut sorted, mut spare, mut tables) = (keys.to_vec(), keys.to_vec(), [[0; _]]);
    sorted.sort();
    let expected: Vec<K> = ranks.iter().map(|&rank| sorted[rank as usize]).collect();
    let (mut sorter, mut found) = (Sorter::new(&mut tables), vec![K::MAX; ranks.len()]);
    let sifted = sorter.sift(keys, &mut spare, 0, ranks, &mut found);
    assert!(found[..sifted] == expected[..sifted], "sieve for {ranks:?}");
    sorter.select(&mut keys.to_vec(), &mut spare, ranks, &mut found);
    assert!(found == expected, "selection of {ranks:?}");
    sifted
}

#[test]
fn a_sieve_finds_ranks_anywhere() {
    fn check<K: Key>(len: usize) {
        let last = len as u32 - 1;
        for (shape, keys) in samples::<K>(len).iter().enumerate() {
            for ranks in [&[0][..], &[last / 2, last / 2 + 1], &[3, last / 3, last / 3, last - 40, last]] {
                let has_many_ties = shape == 1;
                assert!(check_selection(keys, ranks) == ranks.len() || has_many_ties, "{ranks:?} of shape {shape}");
            }
            assert_eq!(check_selection(keys, &[1, 2, 3, 4, 5, 6].map(|seventh| last / 7 * seventh)), 0);
        }
    }
    check::<i32>(SIFTED_FROM);
    check::<i32>(3 * SIFTED_FROM + 77);
    check::<i64>(SIFTED_FROM + 205);
}

#[test]
fn selection_survives_a_sample_that_misleads() {
    let len = SIFTED_FROM as u64;
    for decoy in [-1, i32::MAX] {
        let mut keys: Vec<i32> = (0..len as i32).collect();
        for index in 0..len as u32 / 8 {
            keys[((u64::from(index.wrapping_mul(0x9e37_79b9)) * len) >> 32) as usize] = decoy;
        }
        assert_eq!(check_selection(&keys, &[len as u32 / 2]), 0);
    }
}

#[test]
fn the_candidates_hold_the_best_keys() {
    for len in LENGTHS.into_iter().skip(1) {
        for (keys, k) in samples::<i32>(len).iter().flat_map(|keys| [1, len.div_ceil(50), len].map(|k| (keys, k))) {
            let (mut candidates, mut indices, mut tables) = (keys.clone(), vec![0; len], [[0; _]]);
            let mut spare = vec![0; 2 * group_count(len, k)];
            let count = gather_best(&mut Sorter::new(&mut tables), &mut candidates, k, &mut spare, &mut indices);
            let best: Vec<i32> = stable_order(&candidates[..count]).iter().map(|&at| indices[at as usize]).collect();
            assert_eq!(best[..k], stable_order(keys)[..k]);
            assert!(count <= 2 * k + 32 || len < 1000, "{count} candidates for {k} of {len}");
        }
    }
}

#[test]
fn the_network_sorts_rows_of_every_length() {
    for (len, rows) in (1..40).chain([64, 65, 200]).flat_map(|len| [(len, 19), (len, 19 + 3000 / len)]) {
        let [mut keys, ..] = samples::<i32>(rows * len);
        let mut expected = keys.clone();
        expected.chunks_mut(len).for_each(<[i32]>::sort);
        sort_rows(&mut keys, len, &mut vec![0; network_spare::<i32>(rows, len, true).unwrap()]);
        assert!(keys == expected, "{rows} rows of {len}");
    }
}
