use ndlane::{DType, ErrorKind, Metric, NDArray, Order, Reduce};

use super::{Source, counting, on_one_thread_and_all, sliced, values};
use crate::testing::test;

fn plain_distance(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let sum = |term: &dyn Fn(f64, f64) -> f64| a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum::<f64>();
    let norms = || [sum(&|a, _| a * a).sqrt(), sum(&|_, b| b * b).sqrt()];
    match metric {
        Metric::Euclidean => sum(&|a, b| (a - b) * (a - b)).sqrt(),
        Metric::SqEuclidean => sum(&|a, b| (a - b) * (a - b)),
        Metric::Manhattan => sum(&|a, b| (a - b).abs()),
        Metric::Chebyshev => a.iter().zip(b).fold(0.0, |widest, (a, b)| (a - b).abs().max(widest)),
        Metric::Dot => sum(&|a, b| a * b),
        Metric::Hamming => sum(&|a, b| f64::from(a != b)) / a.len() as f64,
        Metric::Jaccard if a == b => 0.0,
        Metric::Jaccard => sum(&|a, b| (a - b).abs()) / sum(&f64::max),
        _ => match (metric, norms()) {
            (_, [0.0, _] | [_, 0.0]) => f64::from(metric == Metric::Cosine),
            (Metric::Cosine, [x, y]) => sum(&|a, b| (a / x - b / y) * (a / x - b / y)) / 2.0,
            (_, [x, y]) => sum(&|a, b| a * b) / x / y,
        },
    }
}

/// Whether it is within 1e-4 relative, or absolute where a sum has both signs.
fn is_close(metric: Metric, actual: f64, expected: f64) -> bool {
    let slack = match metric {
        Metric::Dot | Metric::CosineSimilarity => 1e-5,
        Metric::Cosine => 1e-25,
        _ => 0.0,
    };
    actual == expected || (actual - expected).abs() <= 1e-4 * expected.abs() + slack
}

/// Checks `cdist`, and `distance` over the same pairs and from the first row alone.
fn check(metric: Metric, a: &NDArray, b: &NDArray) {
    let (depth, a_values, b_values) = (a.shape()[1], values(a), values(b));
    let table = values(&a.cdist(b, metric, -1, None).unwrap());
    let broadcast = values(&a.expand_dims(&[1]).unwrap().distance(b, metric, -1).unwrap());
    let from_first = values(&sliced(a, "0").distance(b.copy().unwrap(), metric, -1).unwrap());
    let pairs = a_values.chunks(depth).flat_map(|a| b_values.chunks(depth).map(move |b| (a, b)));
    for (index, (x, y)) in pairs.enumerate() {
        let expected = plain_distance(metric, x, y);
        for actual in [table[index], broadcast[index]].into_iter().chain(from_first.get(index).copied()) {
            assert!(
                is_close(metric, actual, expected),
                "{metric:?} of {a:?} and {b:?} at {index}: {actual} vs {expected}"
            );
        }
    }
}

/// Checks `distance` between two arrays of one shape, along their last axis.
fn check_matching(metric: Metric, a: &NDArray, b: &NDArray) {
    let ((&depth, others), a_values, b_values) = (a.shape().split_last().unwrap(), values(a), values(b));
    let distances = a.distance(b, metric, -1).unwrap();
    assert_eq!((distances.shape(), distances.dtype()), (others, a.dtype()));
    for ((x, y), actual) in a_values.chunks(depth).zip(b_values.chunks(depth)).zip(values(&distances)) {
        let expected = plain_distance(metric, x, y);
        let is_right = is_close(metric, actual, expected) || actual.is_nan() && expected.is_nan();
        assert!(is_right, "{metric:?} of {a:?}: {actual} vs {expected}");
    }
}

#[test]
fn every_metric_matches_a_plain_loop_in_any_layout() {
    let mut source = Source::new(1);
    for round in 0..20 {
        for &metric in Metric::ALL {
            let [m, n, depth] = [(); 3].map(|()| 1 + [0, source.below(4), source.below(20)][source.below(3)]);
            let dtype = [DType::Float32, DType::Float64, DType::Int8][round % 3];
            let [a, b] = [m, n].map(|rows| {
                let signed = source.whole(&[rows, depth], dtype);
                source.relaid(&if round % 2 == 0 { signed } else { signed.abs().unwrap() })
            });
            check(metric, &a, &b);
        }
    }
}

#[test]
fn long_rows_match_a_plain_loop() {
    let mut source = Source::new(2);
    for &metric in Metric::ALL {
        for [m, n, depth] in [[5, 6, 777], [1, 9, 1100]] {
            let [a, b] = [m, n].map(|rows| source.fractions(&[rows, depth], DType::Float32).abs().unwrap());
            check(metric, &a, &b);
        }
    }
    let [a, b] = [(); 2].map(|()| source.fractions(&[1, 270_000], DType::Float32));
    check(Metric::Euclidean, &a, &b);
}

#[test]
fn one_row_meets_any_number_of_short_ones() {
    let mut source = Source::new(6);
    for (count, depth) in [4, 7, 18, 1025].into_iter().flat_map(|count| [1, 2, 3, 4, 5, 13].map(|depth| (count, depth)))
    {
        for dtype in [DType::Float32, DType::Float64] {
            let rows = sliced(&source.fractions(&[count, depth + 1], dtype).abs().unwrap(), "::-1, 1:");
            let query = sliced(&rows, "-1:").copy().unwrap();
            sliced(&rows, "1").fill(0.0).unwrap();
            Metric::ALL.iter().for_each(|&metric| check(metric, &query, &rows));
        }
    }
}

#[test]
fn matching_rows_keep_their_distance_however_near_they_are() {
    let mut source = Source::new(7);
    // The gaps fall from 1 to 2⁻²⁰, through where the cosine starts to cancel.
    let gaps: Vec<f32> = (0..60).map(|row| 0.79_f32.powi(row)).collect();
    let gaps = NDArray::from_slice(&gaps, &[2, 30, 1]).unwrap();
    let singles = [2, 3, 7, 37, 131, 319, 1100].map(|depth| (depth, DType::Float32));
    for (depth, dtype) in singles.into_iter().chain([(3, DType::Float64), (64, DType::Float64)]) {
        let a = source.fractions(&[2, 30, depth], dtype).abs().unwrap();
        let b = a.add(source.fractions(a.shape(), dtype).multiply(&gaps).unwrap()).unwrap();
        Metric::ALL.iter().for_each(|&metric| check_matching(metric, &a, &b));
    }
}

#[test]
fn one_odd_pair_among_matching_rows_keeps_its_distance() {
    let mut source = Source::new(11);
    for (count, depth) in [(2, 2), (3, 5), (514, 2), (1027, 3), (233, 37), (19, 300)] {
        for scales in [[0.0, 0.0], [0.0, 1.0], [1e-30, 3e-30], [1e25, 1.0], [1.0, f64::NAN]] {
            let [a, b] = [(); 2].map(|()| source.fractions(&[count, depth], DType::Float32));
            // Equal rows have a distance of zero, as those do whose squares underflow.
            sliced(&b, "::3").assign(sliced(&a, "::3")).unwrap();
            let row = [count - 1, source.below(count)][source.below(2)].to_string();
            for (rows, scale) in [&a, &b].into_iter().zip(scales) {
                sliced(rows, &row).assign(sliced(rows, &row).multiply(scale).unwrap()).unwrap();
            }
            for metric in [Metric::Euclidean, Metric::Cosine, Metric::CosineSimilarity] {
                check_matching(metric, &a, &b);
            }
        }
    }
}

#[test]
fn tiny_gaps_among_many_equal_rows_keep_their_distance() {
    for size in [0.0_f32, 1e-30, 1e-18, 1.1e-14] {
        for [near, other] in [[size, (size + 1e-30).next_up()], [(size + 1e-30).next_up(), size]] {
            let [a, b] = [(3000, near), (6, other)].map(|(count, last)| {
                let mut points = [1.0, 0.0].repeat(count);
                points[2 * count - 1] = last;
                NDArray::from_slice(&points, &[count, 2]).unwrap()
            });
            check(Metric::Euclidean, &a, &b);
            check(Metric::Euclidean, &b, &a);
        }
    }
}

#[test]
fn a_few_queries_meet_many_rows_that_all_lean_one_way() {
    let mut source = Source::new(10);
    let [queries, rows] = [3, 4100].map(|count| source.fractions(&[count, 64], DType::Float32).add(2.5).unwrap());
    for metric in [Metric::Cosine, Metric::CosineSimilarity] {
        check(metric, &queries, &rows);
        check(metric, &sliced(&rows, ":1030"), &sliced(&queries, ":2"));
    }
    let gaps: Vec<f32> = (0..40).map(|row| 0.9_f32.powi(row)).collect();
    for depth in [127, 128, 133, 1536, 4096] {
        let spread =
            source.fractions(&[40, depth], DType::Float32).multiply(NDArray::from_slice(&gaps, &[40, 1]).unwrap());
        let rows = spread.unwrap().add(0.7).unwrap();
        check(Metric::Cosine, &sliced(&rows, "-1:"), &rows);
    }
}

/// 96 rows, each within 1 of one of `centres` points that lie up to `reach` from the origin.
fn clusters(source: &mut Source, centres: usize, reach: f64) -> NDArray {
    let centres = source.fractions(&[centres, 1, 16], DType::Float32).multiply(reach).unwrap();
    let scatter = source.fractions(&[centres.shape()[0], 96 / centres.shape()[0], 16], DType::Float32);
    (centres + scatter).reshape(&[96, 16]).unwrap()
}

fn check_clusters(metric: Metric) {
    let mut source = Source::new(3);
    for (centres, reach) in [(1, 0.0), (1, 9000.0), (2, 9000.0), (48, 9000.0)] {
        let points = clusters(&mut source, centres, reach);
        check(metric, &points, &points);
    }
}

#[test]
fn nearby_rows_far_from_the_origin_keep_their_euclidean_distance() {
    let points = NDArray::from_slice(&[9000.0_f32, 9000.0, 9000.75, 9001.0], &[2, 2]).unwrap();
    assert_eq!(values(&points.cdist(&points, Metric::Euclidean, -1, None).unwrap()), [0.0, 1.25, 1.25, 0.0]);
    check_clusters(Metric::Euclidean);
}

#[test]
fn nearly_parallel_rows_keep_their_cosine_distance() {
    check_clusters(Metric::Cosine);
}

#[test]
fn a_jaccard_distance_keeps_its_digits_where_negative_values_cancel() {
    let mut source = Source::new(12);
    let rows = source.fractions(&[24, 37], DType::Float32);
    let query = source.fractions(&[1, 37], DType::Float32);
    // Each row ends with what brings the sum of the greater values to between 1 and 2⁻²³.
    sliced(&query, ":, -1").fill(-100.0).unwrap();
    let others = sliced(&rows.maximum(&query).unwrap(), ":, :-1").sum(1).unwrap();
    let unions: Vec<f32> = (0..24).map(|row| 0.5_f32.powi(row)).collect();
    sliced(&rows, ":, -1").assign(NDArray::from_slice(&unions, &[24]).unwrap() - others).unwrap();
    let table = values(&query.cdist(&rows, Metric::Jaccard, -1, None).unwrap());
    for (row, actual) in values(&rows).chunks(37).zip(table) {
        let expected = plain_distance(Metric::Jaccard, &values(&query), row);
        assert!(is_close(Metric::Jaccard, actual, expected), "{actual} vs {expected}");
    }
}

#[test]
fn cosine_distances_stay_in_their_range() {
    let mut source = Source::new(4);
    let factors = NDArray::from_slice(&[1.0_f32, 3.0, -3.0], &[3, 1]).unwrap();
    for depth in 1..40 {
        let row = source.fractions(&[depth], DType::Float32);
        let multiples = &factors * &row;
        for distances in [row.cdist(&multiples, Metric::Cosine, -1, None), row.distance(&multiples, Metric::Cosine, -1)]
        {
            let [same, tripled, opposite] = values(&distances.unwrap())[..] else { panic!("three distances") };
            assert!(same == 0.0 && (0.0..1e-12).contains(&tripled) && (1.99999..=2.0).contains(&opposite));
        }
    }
}

#[test]
fn squares_that_leave_float32_do_not_spoil_a_distance() {
    let mut source = Source::new(5);
    for scale in [1e-30, 1e30] {
        let rows = source.fractions(&[6, 17], DType::Float32).multiply(scale).unwrap();
        for metric in [Metric::Euclidean, Metric::Cosine, Metric::CosineSimilarity] {
            check(metric, &rows, &rows);
            check(metric, &sliced(&rows, ":1"), &rows);
        }
    }
}

#[test]
fn nan_spoils_only_the_distances_of_its_row() {
    for place in 0..9 {
        let rows = counting(&[5, 9]).astype(DType::Float32).unwrap();
        rows.set(&[2, place], f64::NAN).unwrap();
        for &metric in Metric::ALL.iter().filter(|&&metric| metric != Metric::Hamming) {
            let table = values(&rows.cdist(&rows, metric, -1, None).unwrap());
            assert!((0..25).all(|index| table[index].is_nan() == (index / 5 == 2 || index % 5 == 2)), "{metric:?}");
            let along = values(&rows.distance(1.0, metric, 1).unwrap());
            assert!((0..5).all(|row| along[row].is_nan() == (row == 2)), "{metric:?}");
        }
    }
}

#[test]
fn hamming_tells_large_integers_apart() {
    let hashes = NDArray::from_slice(&[u64::MAX, 7, u64::MAX - 1, 7], &[2, 2]).unwrap();
    assert_eq!(values(&hashes.cdist(&hashes, Metric::Hamming, -1, None).unwrap()), [0.0, 0.5, 0.5, 0.0]);
}

#[test]
fn sub_arrays_may_span_any_axes() {
    let (a, b) = (counting(&[2, 3, 2]), counting(&[2, 1, 2]));
    assert_eq!(values(&a.cdist(&b, Metric::Manhattan, [2, 0], None).unwrap()), [8.0, 16.0, 24.0]);
    let kept = a.distance(&b, Metric::Manhattan, Reduce::over([2, 0]).keepdims()).unwrap();
    assert_eq!((kept.shape(), values(&kept)), (&[1, 3, 1][..], vec![8.0, 16.0, 24.0]));
    assert_eq!(values(&a.distance(&b, Metric::Chebyshev, ..).unwrap()), [8.0]);
}

#[test]
fn one_vector_may_span_several_axes_or_be_stretched() {
    let rows = counting(&[2, 2, 3]);
    let manhattan = |query: &[usize], options: Reduce<'_>| {
        let distances = rows.distance(counting(query), Metric::Manhattan, options).unwrap();
        (distances.shape().to_vec(), values(&distances))
    };
    assert_eq!(manhattan(&[2, 3], Reduce::over([2, 1]).keepdims()), (vec![2, 1, 1], vec![0.0, 36.0]));
    assert_eq!(manhattan(&[3], Reduce::over([1, 2])), (vec![2], vec![9.0, 45.0]));
    assert_eq!(manhattan(&[2, 1], Reduce::over(1)), (vec![2, 3], vec![2.0, 4.0, 6.0, 14.0, 16.0, 18.0]));
    assert_eq!(manhattan(&[1, 1, 3], Reduce::over(2).out(&sliced(&rows, ":, :, 0"))).1, [0.0, 9.0, 18.0, 27.0]);
}

#[test]
fn empty_rows_and_empty_tables_are_no_error() {
    for &metric in Metric::ALL {
        let (hollow, none) = (counting(&[2, 0]), counting(&[0, 3]));
        let table = values(&hollow.cdist(&hollow, metric, -1, None).unwrap());
        let along = values(&hollow.distance(&hollow, metric, -1).unwrap());
        assert!(table[0] == along[0] || metric == Metric::Hamming && table[0].is_nan() && along[0].is_nan());
        assert_eq!(none.cdist(counting(&[4, 3]), metric, -1, None).unwrap().shape(), [0, 4]);
        assert_eq!(none.distance(counting(&[3]), metric, -1).unwrap().shape(), [0]);
    }
}

#[test]
fn out_may_be_strided_or_an_operand() {
    let mut source = Source::new(6);
    let rows = source.fractions(&[9, 9], DType::Float32);
    let expected = values(&rows.cdist(&rows, Metric::Euclidean, -1, None).unwrap());
    let strided = sliced(&NDArray::zeros(&[18, 9], DType::Float32, Order::F).unwrap(), "::-2");
    for out in [&strided, &rows] {
        rows.cdist(&rows, Metric::Euclidean, -1, Some(out)).unwrap();
        assert_eq!(values(out), expected);
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let points = clusters(&mut Source::new(7), 48, 50.0);
    for metric in [Metric::Euclidean, Metric::Cosine, Metric::Manhattan] {
        let [one, all] = on_one_thread_and_all(|| points.cdist(&points, metric, -1, None).unwrap());
        assert!(one == all, "{metric:?}");
    }
}

#[test]
fn rows_against_themselves_give_the_bits_that_a_copy_does() {
    let mut source = Source::new(8);
    for (shape, dtype, shift) in [([270, 24], DType::Float32, 1.0), ([140, 25], DType::Float64, 900.0)] {
        let a = source.fractions(&shape, dtype).add(shift).unwrap();
        for &metric in Metric::ALL {
            let expected = a.cdist(a.copy().unwrap(), metric, -1, None).unwrap().tobytes(Order::C).unwrap();
            let actual = on_one_thread_and_all(|| a.cdist(&a, metric, -1, None).unwrap());
            assert!(actual == [expected.clone(), expected], "{metric:?} of {a:?}");
        }
    }
}

#[test]
fn spaced_columns_of_integers_are_measured() {
    let columns =
        sliced(&Source::new(9).whole(&[30, 40], DType::Int8).copy_as(DType::Int8, Order::F).unwrap(), ":, ::2");
    let rows = columns.t().unwrap().copy_as(DType::Float64, Order::C).unwrap();
    let [actual, expected] =
        [(&columns, 0), (&rows, 1)].map(|(a, axis)| a.cdist(a, Metric::Manhattan, axis, None).unwrap());
    assert_eq!(values(&actual), values(&expected));
}

#[test]
fn rows_of_different_lengths_are_refused() {
    let (a, b) = (counting(&[2, 3]), counting(&[2, 4]));
    let error = a.cdist(&b, Metric::Dot, -1, None).unwrap_err();
    assert_eq!(error.to_string(), "cdist: shapes [2, 3] and [2, 4] differ along the axes ([3] vs [4])");
    assert_eq!(a.distance(&b, Metric::Dot, ..).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(a.cdist(&a, Metric::Dot, 2, None).unwrap_err().kind(), ErrorKind::Index);
}
