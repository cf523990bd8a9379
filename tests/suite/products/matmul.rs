use ndlane::{DType, ErrorKind, NDArray, Operand, Order};

use super::{Source, counting, on_one_thread_and_all, sliced, values};
use crate::testing::test;

/// `[batch, m, k] · [batch, k, n] + bias`, in C order.
fn plain_product([batch, m, k, n]: [usize; 4], a: &NDArray, b: &NDArray, bias: Option<&NDArray>) -> Vec<f64> {
    let spread = |array: &NDArray, shape: [usize; 3]| values(&array.broadcast_to(&shape).unwrap());
    let (a, b) = (spread(a, [batch, m, k]), spread(b, [batch, k, n]));
    let mut c = bias.map_or(vec![0.0; batch * m * n], |bias| spread(bias, [batch, m, n]));
    for row in 0..batch * m {
        for step in 0..k {
            let (factor, b) = (a[row * k + step], &b[(row / m * k + step) * n..]);
            let (c, mut column) = (&mut c[row * n..], 0);
            while column < n {
                c[column] += factor * b[column];
                column += 1;
            }
        }
    }
    c
}

/// Checks a product of these sizes, with random broadcasting and bias, and in random layouts if `varied`.
fn check(source: &mut Source, sizes: [usize; 4], dtype: DType, varied: bool) {
    let [batch, m, k, n] = sizes;
    let [a_batch, b_batch] = [[batch, batch], [batch, 1], [1, batch]][source.below(3)];
    let bias_shape = [batch, m, n].map(|extent| if source.below(2) == 0 { 1 } else { extent });
    let [a, b, bias, out] = [[a_batch, m, k], [b_batch, k, n], bias_shape, [batch, m, n]].map(|shape| {
        let array = source.whole(&shape, dtype);
        if varied { source.relaid(&array) } else { array }
    });
    let bias = (source.below(2) == 0).then_some(&bias);
    a.matmul_with(&b, bias.map_or(Operand::NONE, Operand::from), Some(&out)).unwrap();
    assert!(values(&out) == plain_product(sizes, &a, &b, bias), "{a:?} · {b:?} + {bias:?} into {out:?}");
}

/// Checks a product of two matrices whose `out` has a row below it, and a `margin` beside it, which have to stay as they are.
fn check_in_frame(a: &NDArray, b: &NDArray, bias: Option<&NDArray>, margin: usize) {
    let [m, k, n] = [a.shape()[0], a.shape()[1], b.shape()[1]];
    let frame = NDArray::full(&[m + 1, n + margin], 0.5, a.dtype(), Order::C).unwrap();
    let out = sliced(&frame, &format!(":{m}, :{n}"));
    a.matmul_with(b, bias.map_or(Operand::NONE, Operand::from), Some(&out)).unwrap();
    assert!(values(&out) == plain_product([1, m, k, n], a, b, bias), "{a:?} · {b:?} + {bias:?}");
    assert_eq!(values(&frame).iter().filter(|&&value| value == 0.5).count(), frame.size() - m * n);
}

const COMPUTED: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];

#[test]
fn small_products_match_a_plain_loop_in_any_layout() {
    let mut source = Source::new(1);
    for round in 0..400 {
        let [m, k, n] = [(); 3].map(|()| [1, source.below(6), source.below(36)][source.below(3)]);
        let batch = [1, 1, 3][source.below(3)];
        check(&mut source, [batch, m, k, n], COMPUTED[round % 4], true);
    }
}

fn check_large(seed: u64, all_sizes: &[[usize; 4]]) {
    let mut source = Source::new(seed);
    for &sizes in all_sizes {
        check(&mut source, sizes, DType::Float32, false);
        let dtype = COMPUTED[source.below(4)];
        check(&mut source, sizes, dtype, true);
    }
}

#[test]
fn products_of_several_blocks_and_passes_match_a_plain_loop() {
    check_large(2, &[[1, 133, 9, 270], [1, 131, 390, 21], [2, 7, 771, 37], [1, 300, 5, 7]]);
}

#[test]
fn shallow_products_of_every_width_write_only_their_out() {
    let mut source = Source::new(9);
    for (n, variant) in (2..=35).flat_map(|n| (0..8).map(move |variant| (n, variant))) {
        let (dtype, margin, m) = (COMPUTED[variant % 2], variant / 2 % 2, [40, 43][variant / 4]);
        let k = 1 + source.below(17);
        let [a, b, bias] = [[m, k], [k, n], [1, n]].map(|shape| source.whole(&shape, dtype));
        let bias = (source.below(2) == 0).then_some(&bias);
        check_in_frame(&a, &b, bias, margin);
    }
    check_large(10, &[[1, 1101, 3, 3], [1, 1030, 2, 2], [1, 70, 16, 262], [2, 601, 6, 6]]);
    // Two threads share the first by bands of rows, which differ in height, and the second by its matrices.
    check_large(19, &[[1, 270, 5, 530], [2, 340, 4, 300]]);
}

#[test]
fn many_points_are_transformed_from_either_side_in_either_order() {
    let mut source = Source::new(23);
    for round in 0..112 {
        let (few, k, many) = ([2, 3, 4, 7, 10][source.below(5)], 1 + round / 4 % 7 * 3 / 2, 130 + source.below(40));
        // Some have several blocks.
        let many = [3 * 1536 + 3, 2100].get(round % 13).copied().unwrap_or(many);
        let ([m, n], dtype) = (if round % 2 == 0 { [few, many] } else { [many, few] }, COMPUTED[source.below(2)]);
        let order = [Order::C, Order::F][round / 2 % 2];
        let [a, b, bias] =
            [[m, k], [k, n], [1, n]].map(|shape| source.whole(&shape, dtype).copy_as(dtype, order).unwrap());
        let bias = (source.below(3) == 0).then_some(&bias);
        check_in_frame(&a, &b, bias, source.below(2));
    }
    // Only so many blocks leave the last with less than a panel.
    for dtype in [DType::Float32, DType::Float64] {
        let (a, points) = (source.whole(&[2, 2], dtype), source.whole(&[127 * 1536 + 3, 2], dtype));
        check_in_frame(&a, &points.t().unwrap(), None, 0);
    }
}

#[test]
fn points_whose_terms_are_all_negative_zeros_give_positive_ones() {
    for (k, dtype) in (2..=4).flat_map(|k| [(k, DType::Float32), (k, DType::Float64)]) {
        let full = |shape: &[usize], value: f64| NDArray::full(shape, value, dtype, Order::C).unwrap();
        for bias in [Operand::NONE, full(&[3], -0.0).into()] {
            let sums = full(&[301, k], -0.0).matmul_with(full(&[k, 3], 1.0), bias, None).unwrap();
            assert!(values(&sums).iter().all(|sum| sum.to_bits() == 0), "{k} terms of {dtype}");
        }
    }
}

#[test]
fn long_vector_products_match_a_plain_loop() {
    check_large(3, &[[1, 1, 1030, 67], [1, 67, 1030, 1], [1, 1, 7, 4100], [2, 1, 2050, 2], [1, 2100, 3, 1]]);
    check_large(7, &[[1, 5, 1030, 131], [2, 8, 7, 701], [1, 2, 1, 130]]);
}

#[test]
fn a_few_rows_meet_long_rows_that_end_anywhere_in_a_panel() {
    let sizes = (2..=21).zip([17, 32, 33, 47, 5].into_iter().cycle()).map(|(m, k)| [1 + m % 2, m, k, 13 * m]);
    check_large(15, &sizes.chain([[1, 2, 1100, 25], [1, 3, 20, 3077], [1, 2, 600, 257]]).collect::<Vec<_>>());
}

#[test]
fn a_few_rows_meet_rows_that_lie_whole_kilobytes_apart() {
    let mut source = Source::new(17);
    for (round, [m, k, n]) in
        [[2, 8, 512], [3, 21, 300], [5, 35, 257], [20, 18, 511], [2, 1034, 272]].into_iter().enumerate()
    {
        for dtype in [DType::Float32, DType::Float64] {
            let (a, wider) = (source.whole(&[m, k], dtype), source.whole(&[k, 512], dtype));
            let b = sliced(&wider, &format!("::{}, -{n}:", [1, -1][round % 2]));
            assert!(values(&a.matmul(&b).unwrap()) == plain_product([1, m, k, n], &a, &b, None), "{a:?} · {b:?}");
        }
    }
    check_large(18, &[[1, 5, 130, 1024], [2, 4, 19, 3072], [1, 3, 70, 1025], [1, 6, 33, 1532]]);
}

#[test]
fn small_products_of_whole_panels_write_only_their_out() {
    let mut source = Source::new(16);
    for round in 0..48 {
        let [batch, m, k, n] = [[1, 1, 3, 9][round % 4], 2 + source.below(40), 17 + round / 2, 16 * (1 + round % 3)];
        let dtype = COMPUTED[source.below(2)];
        let (a, b) = (source.whole(&[batch, m, k], dtype), source.whole(&[batch, k, n + 3], dtype));
        let b = sliced(&b, [":, :, 3:", ":, ::-1, :-3"][source.below(2)]);
        let bias = source.whole(&[[1, m][round / 4 % 2], n], dtype);
        let bias = (source.below(2) == 0).then_some(&bias);
        let frame = NDArray::full(&[batch, m + 1, n + 1], 0.5, dtype, Order::C).unwrap();
        let out = sliced(&frame, ":, :-1, :-1");
        a.matmul_with(&b, bias.map_or(Operand::NONE, Operand::from), Some(&out)).unwrap();
        assert!(values(&out) == plain_product([batch, m, k, n], &a, &b, bias), "{a:?} · {b:?} + {bias:?}");
        assert_eq!(values(&frame).iter().filter(|&&value| value == 0.5).count(), frame.size() - out.size());
    }
}

#[test]
fn a_row_of_weights_meets_short_rows_of_every_length() {
    let sizes = (2..=18).chain([37, 64, 65]).zip([1, 2, 3, 63, 66, 131, 1029].into_iter().cycle());
    check_large(11, &sizes.map(|(n, k)| [1 + n % 2, 1, k, n]).chain([[1, 1, 9001, 5]]).collect::<Vec<_>>());
}

#[test]
fn narrow_rows_of_every_length_meet_a_column_of_weights() {
    let mut source = Source::new(12);
    for (k, m) in (2..=9).flat_map(|k| [130, 131, 132, 133, 4099].map(|m| (k, m))) {
        for dtype in [DType::Float32, DType::Float64] {
            let (wider, b) = (source.whole(&[2, m, k + 1], dtype), source.whole(&[2, k, 1], dtype));
            for a in [sliced(&wider, "..., 1:").copy().unwrap(), sliced(&wider, ":, ::-1, :-1")] {
                assert!(values(&a.matmul(&b).unwrap()) == plain_product([2, m, k, 1], &a, &b, None), "{a:?}");
            }
        }
    }
}

#[test]
fn each_of_many_sets_of_points_meets_its_own_weights() {
    check_large(24, &[[400, 13, 3, 1], [250, 37, 2, 1], [3, 1500, 8, 1], [170, 50, 5, 1]]);
    let mut source = Source::new(25);
    let (a, b) = (source.whole(&[300, 17, 3], DType::Float32), source.whole(&[300, 6, 1], DType::Float32));
    let (a, b) = (sliced(&a, "::-1"), sliced(&b, ":, ::-2"));
    assert!(values(&a.matmul(&b).unwrap()) == plain_product([300, 17, 3, 1], &a, &b, None));
}

#[test]
fn deep_products_and_long_batches_match_a_plain_loop() {
    check_large(4, &[[1, 5, 4099, 6], [1, 1, 40_001, 1], [200, 4, 4, 4], [131, 3, 3, 3], [40, 9, 9, 9]]);
    check_large(8, &[[1, 5, 2051, 5], [2, 2, 259, 3], [1, 6, 1025, 2], [1, 3, 300, 6], [3, 4, 257, 5]]);
}

#[test]
fn long_batches_of_small_products_match_a_plain_loop_in_any_layout() {
    let mut source = Source::new(11);
    for round in 0..120 {
        let [m, k, n] = [(); 3].map(|()| 1 + source.below(7));
        let batch = [16, 32, 33, 70, 450][source.below(5)];
        check(&mut source, [batch, m, k, n], COMPUTED[round % 2], round % 3 > 0);
    }
    let (a, b) = (source.whole(&[2, 1, 40, 3, 3], DType::Float32), source.whole(&[3, 40, 3, 3], DType::Float32));
    assert!(values(&a.matmul(&b).unwrap()) == values(&a.matmul(b.astype(DType::Float64).unwrap()).unwrap()));
}

#[test]
fn batches_of_small_products_of_every_width_write_only_their_out() {
    let mut source = Source::new(13);
    for round in 0..480 {
        let [m, k, n] = [1 + source.below([4, 13][round % 2]), 1 + source.below(19), 1 + round / 24];
        let (batch, dtype, margin) = ([2, 4, 7, 38][source.below(4)], COMPUTED[source.below(2)], source.below(3) / 2);
        let (a, bias) = (source.whole(&[batch, m, k], dtype), source.whole(&[batch, 1, n], dtype));
        let b = match source.below(2) {
            0 => source.whole(&[batch, k, n], dtype),
            _ => source.whole(&[batch, n, k], dtype).swapaxes(1, 2).unwrap(),
        };
        let bias = (source.below(3) == 0).then_some(&bias);
        let frame = NDArray::full(&[batch + 1, m, n + margin], 0.5, dtype, Order::C).unwrap();
        let out = sliced(&frame, &format!(":{batch}, :, :{n}"));
        a.matmul_with(&b, bias.map_or(Operand::NONE, Operand::from), Some(&out)).unwrap();
        assert!(values(&out) == plain_product([batch, m, k, n], &a, &b, bias), "{a:?} · {b:?} + {bias:?}");
        assert_eq!(values(&frame).iter().filter(|&&value| value == 0.5).count(), frame.size() - out.size());
    }
    check_large(
        14,
        &[
            [1301, 3, 3, 3],
            [1300, 2, 5, 2],
            [701, 4, 1, 3],
            [1203, 1, 9, 1],
            [203, 9, 9, 1],
            [301, 17, 3, 3],
            [403, 1, 17, 2],
        ],
    );
}

#[test]
fn an_infinity_stays_in_its_own_member_and_row() {
    for (n, dtype) in (2..=9).flat_map(|n| [(n, DType::Float32), (n, DType::Float64)]) {
        let (a, ones) = [(); 2].map(|()| NDArray::full(&[9, n, n], 1, dtype, Order::C).unwrap()).into();
        a.set(&[4, 1, n as isize / 2], f64::INFINITY).unwrap();
        let columns = sliced(&ones, ":, :1").swapaxes(1, 2).unwrap();
        for product in [a.matmul(&ones), ones.matmul(&a), a.matmul(&columns)].map(|found| values(&found.unwrap())) {
            let infinite = product.iter().filter(|&&value| value == f64::INFINITY).count();
            assert_eq!(infinite, product.len() / (9 * n), "{n} of {dtype}");
            assert_eq!(product.iter().filter(|&&value| value == n as f64).count(), product.len() - infinite);
        }
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let mut source = Source::new(5);
    for [m, k, n] in [
        [70, 400, 40],
        [1, 1100, 130],
        [130, 1100, 1],
        [4, 9000, 5],
        [3, 300, 333],
        [11, 90, 333],
        [77, 64, 64],
        [5, 7, 9219],
        [40_001, 3, 3],
    ] {
        let (a, b) = (source.fractions(&[m, k], DType::Float32), source.fractions(&[k, n], DType::Float32));
        let [one, all] = on_one_thread_and_all(|| a.matmul(&b).unwrap());
        assert!(one == all, "{a:?} · {b:?}");
    }
}

#[test]
fn a_matrix_times_its_own_transpose_has_the_bits_of_one_times_a_copy() {
    let mut source = Source::new(9);
    for (round, shape) in
        [[1, 37, 24], [1, 131, 30], [3, 50, 41], [1, 67, 401], [1, 290, 25], [1, 21, 4300]].into_iter().enumerate()
    {
        let a = source.fractions(&shape, DType::Float64).multiply(9.0).unwrap();
        let a = a.astype([DType::Float32, DType::Float64, DType::Int32][round % 3]).unwrap();
        for order in [Order::C, Order::F] {
            let [a, copy] = [(); 2].map(|()| a.copy_as(a.dtype(), order).unwrap());
            let times = |b: &NDArray| {
                let out = NDArray::full(&[shape[0], shape[1], shape[1]], 77, a.dtype(), Order::C).unwrap();
                a.matmul_with(b.swapaxes(1, 2).unwrap(), Operand::NONE, Some(&out)).unwrap()
            };
            let expected = times(&copy).tobytes(Order::C).unwrap();
            assert!(on_one_thread_and_all(|| times(&a)) == [expected.clone(), expected], "{a:?}");
        }
    }
}

#[test]
fn a_vector_loses_its_added_axis() {
    let (vector, matrices) = (counting(&[2]), counting(&[3, 2, 2]));
    let (left, right) = (vector.matmul(&matrices).unwrap(), matrices.matmul_with(&vector, &vector, None).unwrap());
    assert_eq!((left.shape(), values(&left)), (&[3, 2][..], vec![2.0, 3.0, 6.0, 7.0, 10.0, 11.0]));
    assert_eq!((right.shape(), values(&right)), (&[3, 2][..], vec![1.0, 4.0, 5.0, 8.0, 9.0, 12.0]));
    let inner = counting(&[4]).matmul(counting(&[4])).unwrap();
    assert_eq!((inner.ndim(), values(&inner)), (0, vec![14.0]));
}

#[test]
fn batch_axes_broadcast_before_they_are_flattened() {
    let product = counting(&[2, 1, 1, 2]).matmul(counting(&[3, 2, 1])).unwrap();
    assert_eq!(product.shape(), [2, 3, 1, 1]);
    assert_eq!(values(&product), [1.0, 3.0, 5.0, 3.0, 13.0, 23.0]);
}

#[test]
fn a_strided_out_keeps_its_neighbours() {
    let frame = NDArray::full(&[3, 4], -1, DType::Float64, Order::C).unwrap();
    counting(&[2, 3]).matmul_with(counting(&[3, 2]), Operand::NONE, Some(&sliced(&frame, "::-2, 1::2"))).unwrap();
    assert_eq!(frame.to_vec::<i32>().unwrap(), [-1, 28, -1, 40, -1, -1, -1, -1, -1, 10, -1, 13]);
}

#[test]
fn out_may_be_an_operand_or_the_bias() {
    let mut source = Source::new(6);
    for target in 0..3 {
        let arrays = [(); 3].map(|()| source.whole(&[20, 20], DType::Float32));
        let [a, b, bias] = &arrays;
        let expected = plain_product([1, 20, 20, 20], a, b, Some(bias));
        a.matmul_with(b, bias, Some(&arrays[target])).unwrap();
        assert_eq!(values(&arrays[target]), expected);
    }
}

#[test]
fn integers_are_exact_and_wrap_in_their_own_width() {
    let large = NDArray::from_slice(&[(1_i64 << 31) + 1, 3], &[2]).unwrap();
    assert_eq!(large.matmul(&large).unwrap().to_vec::<i64>().unwrap(), [(1 << 62) + (1 << 32) + 10]);
    let (bytes, wide) = (NDArray::from_slice(&[100_i8, -7], &[2]).unwrap(), counting(&[]));
    bytes.matmul_with(&bytes, Operand::NONE, Some(&wide)).unwrap();
    assert_eq!(values(&wide), [f64::from(10_049_i32 as i8)]);
}

#[test]
fn booleans_give_whether_any_pair_is_true() {
    let truths = NDArray::full(&[2, 256], 128, DType::UInt8, Order::C).unwrap().view(DType::Bool).unwrap();
    sliced(&truths, "1").fill(false).unwrap();
    let product = truths.matmul(truths.t().unwrap()).unwrap();
    assert_eq!((product.dtype(), values(&product)), (DType::Bool, vec![1.0, 0.0, 0.0, 0.0]));
}

#[test]
fn half_types_add_up_in_float32() {
    for dtype in [DType::Float16, DType::BFloat16] {
        let ones = NDArray::ones(&[1], dtype, Order::C).unwrap().broadcast_to(&[4096]).unwrap();
        let product = ones.matmul(&ones).unwrap();
        assert_eq!((product.dtype(), values(&product)), (dtype, vec![4096.0]));
    }
}

#[test]
fn bad_shapes_and_targets_are_refused() {
    let out = NDArray::zeros(&[2, 2], DType::Int32, Order::C).unwrap();
    let refusal = |a: &[usize], b: &[usize], bias: &[usize], out| {
        counting(a).matmul_with(counting(b), counting(bias), out).unwrap_err()
    };
    let mismatch = refusal(&[2, 3], &[4, 2], &[], None).to_string();
    assert_eq!(mismatch, "matmul: shapes [2, 3] and [4, 2] do not multiply (3 columns vs 4 rows)");
    assert_eq!(refusal(&[], &[2], &[], None).kind(), ErrorKind::Shape);
    assert_eq!(refusal(&[2, 1, 1], &[3, 1, 1], &[], None).kind(), ErrorKind::Shape);
    assert_eq!(refusal(&[2, 2], &[2, 2], &[3], None).kind(), ErrorKind::Shape);
    assert_eq!(refusal(&[2, 2], &[2, 2], &[], Some(&out)).kind(), ErrorKind::DType);
    assert_eq!(values(&out), [0.0; 4]);
}
