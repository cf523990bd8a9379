use ndlane::DType::{Float32, Float64, Int8, Int32, UInt8};
use ndlane::{Bins, DType, ErrorKind, NDArray};

use super::{INF, NAN, assert_close, noise, values, vector};
use crate::testing::test;

#[test]
fn bincount_takes_whole_numbers_of_any_dtype() {
    for &dtype in &DType::ALL[1..] {
        let counts = vector(&[3.0, 0.0, 3.0], dtype).bincount(None, 5).unwrap();
        assert_eq!((values(&counts), counts.dtype()), (vec![1.0, 0.0, 0.0, 2.0, 0.0], Int32));
    }
    assert_eq!(vector(&[], Int32).bincount(None, 0).unwrap().shape(), [0]);
    for (value, kind) in
        [(-1.0, ErrorKind::Argument), (0.5, ErrorKind::Argument), (NAN, ErrorKind::Argument), (3e9, ErrorKind::Shape)]
    {
        assert_eq!(vector(&[value], Float64).bincount(None, 0).unwrap_err().kind(), kind);
    }
}

#[test]
fn many_values_are_counted_and_weighed_in_parts() {
    let (x, weights) = (noise(&[50_001], 20.0, UInt8), noise(&[50_001], 9.0, Int8));
    let (mut counts, mut sums) = ([0.0; 20], [0.0; 20]);
    for (value, weight) in values(&x).into_iter().zip(values(&weights)) {
        counts[value as usize] += 1.0;
        sums[value as usize] += weight;
    }
    assert_eq!(values(&x.bincount(None, 0).unwrap()), counts);
    assert_eq!(values(&x.bincount(Some(&weights), 0).unwrap()), sums);
    assert_eq!(x.bincount(Some(&vector(&[1.0], Int8)), 0).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn each_value_lands_between_the_edges_that_come_back() {
    for dtype in [Float32, Float64] {
        let x = NDArray::linspace(-1.0, 2.0, 301, true, dtype).unwrap();
        let uneven = Bins::Edges(vector(&[-INF, 0.0, 0.0, 0.3, 1.0], dtype));
        for bins in [Bins::Even(30, None), Bins::Even(10, Some((0.0, 1.0))), uneven] {
            let (counts, edges) = x.histogram(bins, None, false).unwrap();
            assert_eq!((counts.dtype(), edges.dtype()), (Int32, dtype));
            let (edges, last) = (values(&edges), counts.size() - 1);
            let holds =
                |bin: usize, x: f64| edges[bin] <= x && (x < edges[bin + 1] || bin == last && x == edges[bin + 1]);
            let count = |bin| values(&x).into_iter().filter(|&x| holds(bin, x)).count() as f64;
            assert_eq!(values(&counts), (0..=last).map(count).collect::<Vec<_>>());
        }
    }
}

#[test]
fn values_on_and_beside_edges_land_on_the_right_side() {
    let even = NDArray::linspace(-0.3, 0.7, 71, true, Float64).unwrap();
    let lists = [
        vec![0.0, 1.2, 1.8, 3.0],
        vec![-0.0, 1.0, 1.0],
        vec![-INF, 0.0, INF],
        vec![-1e308, 0.0, f64::MAX],
        vec![2.0; 2],
    ];
    for edges in lists.into_iter().chain([values(&even)]) {
        let beside = edges.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
        let x: Vec<f64> = beside.chain([NAN, -INF, INF, 0.0, -0.0, 0.55, 1.5, 1e300]).collect();
        let last = edges.len() - 2;
        let holds = |bin: usize, x: f64| edges[bin] <= x && (x < edges[bin + 1] || bin == last && x == edges[bin + 1]);
        let expected: Vec<f64> = (0..=last).map(|bin| x.iter().filter(|&&x| holds(bin, x)).count() as f64).collect();
        let (counts, _) = vector(&x, Float64).histogram(Bins::Edges(vector(&edges, Float64)), None, false).unwrap();
        assert_eq!(values(&counts), expected, "{edges:?}");
    }
}

#[test]
fn a_histogram_weighs_scales_and_skips_nan() {
    let (x, weights) = (vector(&[0.0, 1.0, 3.0, NAN], Float32), vector(&[1.0, 2.0, 5.0, 9.0], Float32));
    let (sums, _) = x.histogram(Bins::Even(2, Some((0.0, 4.0))), Some(&weights), false).unwrap();
    assert_eq!((values(&sums), sums.dtype()), (vec![3.0, 5.0], Float32));
    let (density, _) = x.histogram(Bins::Edges(vector(&[0.0, 1.0, 5.0], Int8)), None, true).unwrap();
    assert_close(&values(&density), &[1.0 / 3.0, 1.0 / 6.0], 1e-15);
    let (counts, edges) = vector(&[7.0, 7.0], Int8).histogram(Bins::Even(2, None), None, false).unwrap();
    assert_eq!((values(&counts), values(&edges)), (vec![0.0, 2.0], vec![6.5, 7.0, 7.5]));
}

#[test]
fn bins_that_cannot_be_are_refused() {
    let x = vector(&[1.0, NAN], Float32);
    let ranges = [None, Some((1.0, 0.0)), Some((0.0, INF)), Some((1.0, 1.0 + 1e-7))];
    let others = [Bins::Even(0, Some((0.0, 1.0))), Bins::Edges(vector(&[1.0, 0.0], Float32)), Bins::Edges(x.clone())];
    for bins in ranges.map(|range| Bins::Even(10, range)).into_iter().chain(others) {
        assert_eq!(x.histogram(bins, None, false).unwrap_err().kind(), ErrorKind::Argument);
    }
}
