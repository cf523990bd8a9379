//! Copies whose vectors are longer than their rows, and so may spill.

use ndlane::{DType, NDArray, Order, Padding};

use super::cases::{Cases, values};
use crate::support::sliced;
use crate::testing::test;

pub const OF_EACH_WIDTH: [DType; 4] = [DType::UInt8, DType::Int16, DType::Float32, DType::Float64];

/// Copies `view` to the middle of a longer array, whose ends have to stay as they are.
fn check_copy(view: &NDArray) {
    const MARGIN: usize = 32;
    let frame = NDArray::full(&[view.size() + 2 * MARGIN], 99, view.dtype(), Order::C).unwrap();
    let shape: Vec<isize> = view.shape().iter().map(|&extent| extent as isize).collect();
    frame.as_strided(&[view.size()], &[1], MARGIN as isize).unwrap().reshape(&shape).unwrap().assign(view).unwrap();
    assert!(values(&frame) == [&[99.0; MARGIN][..], &values(view), &[99.0; MARGIN]].concat(), "{view:?}");
}

#[test]
fn many_small_matrices_are_copied_in_any_order_of_their_axes() {
    let mut cases = Cases::new(10);
    for shape in [[131, 2, 31], [70, 4, 17], [67, 15, 17], [35, 9, 25], [3, 300, 5], [12, 130, 37]] {
        for dtype in [DType::UInt8, DType::Int16, DType::Float32, DType::Float64] {
            let stack = cases.array(&shape, dtype).copy().unwrap();
            for view in [[0, 2, 1], [1, 0, 2], [1, 2, 0]].map(|order| stack.transpose(&order).unwrap()) {
                assert!(values(&view.copy().unwrap()) == values(&view), "{view:?}");
            }
        }
    }
}

#[test]
fn many_short_axes_are_permuted_and_mirrored_at_any_alignment() {
    let mut cases = Cases::new(73);
    for _ in 0..400 {
        let (mut shape, most) = (vec![], cases.pick(&[600, 5000, 5000, 70_000]));
        while shape.len() < 7 && shape.iter().product::<usize>() * 4 < most {
            let room = most / shape.iter().product::<usize>();
            shape.push(cases.pick(&[2, 2, 2, 3, 3, 4, 4, 5, 8, 14, 16, 18, 37]).min(room));
        }
        let (len, offset, dtype) = (shape.iter().product::<usize>(), cases.below(3), cases.pick(&OF_EACH_WIDTH));
        let extents: Vec<isize> = shape.iter().map(|&extent| extent as isize).collect();
        let array = sliced(&cases.buffer(len + offset, dtype), &format!("{offset}:")).reshape(&extents).unwrap();
        let mirrors: Vec<_> = shape.iter().map(|_| if cases.one_in(10) { "::-1" } else { ":" }).collect();
        // Half keep their last axis, which may then move as one wider element.
        let moved = shape.len() - cases.below(2);
        let order = cases.permutation(moved).into_iter().chain(moved..shape.len());
        let order: Vec<isize> = order.map(|axis| axis as isize).collect();
        check_copy(&sliced(&array, &mirrors.join(",")).transpose(&order).unwrap());
    }
}

#[test]
fn channels_are_split_and_joined_in_rows_that_have_gaps_between_them() {
    let mut cases = Cases::new(74);
    for round in 0..600 {
        let (channels, pixels, dtype) = (2 + cases.below(8), 2 + cases.below(40), cases.pick(&OF_EACH_WIDTH));
        let (count, splits) = (cases.pick(&[2, 3, 17]), round % 2 == 0);
        let [rows, cols] = if splits { [channels, pixels] } else { [pixels, channels] };
        let view = cases.array(&[count, cols, rows], dtype).copy().unwrap().transpose(&[0, 2, 1]).unwrap();
        let frame = NDArray::full(&[count, rows + 1, cols + usize::from(splits)], 99, dtype, Order::C).unwrap();
        let target = sliced(&frame, &format!(":, :{rows}, :{cols}"));
        target.assign(&view).unwrap();
        assert!(values(&target) == values(&view), "{view:?}");
        let untouched = values(&frame).iter().filter(|&&value| value == 99.0).count();
        assert_eq!(untouched, frame.size() - view.size(), "{view:?}");
    }
}

#[test]
fn a_stack_of_narrow_matrices_is_transposed_within_its_target() {
    let mut cases = Cases::new(11);
    for round in 0..1200 {
        let (short, long) = (2 + cases.below([3, 15][round % 2]), 2 + cases.below([3, 34][round % 3 % 2]));
        let [rows, cols] = if cases.one_in(2) { [short, long] } else { [long, short] };
        let (count, pitch) = (cases.pick(&[2, 3, 5, 9, 31, 32, 45]), cols + cases.pick(&[0, 0, 0, 1, 9]));
        let apart = rows * pitch + cases.pick(&[0, 0, 0, 1, 7]);
        let dtype = cases.pick(&OF_EACH_WIDTH);
        let strides = [apart as isize, 1, pitch as isize];
        check_copy(&cases.buffer(count * apart, dtype).as_strided(&[count, cols, rows], &strides, 0).unwrap());
    }
}

#[test]
fn spaced_elements_are_gathered_within_their_target() {
    let mut cases = Cases::new(13);
    for (dtype, len) in OF_EACH_WIDTH.into_iter().flat_map(|dtype| (5..21).chain([49, 70]).map(move |len| (dtype, len)))
    {
        for step in [2, 3, 4, 9, -2, -5_isize] {
            let pitch = len * step.unsigned_abs() + 1;
            let start = if step < 0 { pitch as isize - 1 } else { 0 };
            check_copy(&cases.buffer(3 * pitch, dtype).as_strided(&[3, len], &[pitch as isize, step], start).unwrap());
        }
    }
}

#[test]
fn short_rows_are_repeated_within_their_target() {
    let mut cases = Cases::new(12);
    for dtype in OF_EACH_WIDTH {
        for len in 2..=16 / dtype.itemsize() + 1 {
            for times in [2, 3, 4, 7, 17] {
                let count = cases.pick(&[2, 9, 32, 75]);
                let rows = cases.array(&[count, 1, len], dtype);
                for rows in [rows.copy().unwrap(), rows] {
                    check_copy(&rows.broadcast_to(&[count, times, len]).unwrap());
                }
            }
        }
    }
}

#[test]
fn pixels_of_every_size_are_transposed_and_turned_within_their_target() {
    let mut cases = Cases::new(13);
    for channels in 2..=17 {
        for [height, width] in [[15, 16], [17, 3], [40, 37]] {
            let image = cases.buffer(height * width * channels, DType::UInt8);
            let (pixel, row) = (channels as isize, (width * channels) as isize);
            for (down, first) in [(row, 0), (-row, row * (height as isize - 1))] {
                check_copy(&image.as_strided(&[width, height, channels], &[pixel, down, 1], first).unwrap());
            }
        }
    }
}

#[test]
fn the_axes_before_the_channels_are_turned_and_mirrored_in_any_way() {
    let mut cases = Cases::new(51);
    for round in 0..500 {
        let dtype = cases.pick(&OF_EACH_WIDTH);
        let side = |cases: &mut Cases| if round % 50 == 0 { 150 + cases.below(99) } else { 6 + cases.below(36) };
        let shape = [1 + cases.below(4), side(&mut cases), side(&mut cases), 2 + cases.below(16 / dtype.itemsize())];
        let images = cases.buffer(shape.iter().product(), dtype).reshape(&shape.map(|len| len as isize)).unwrap();
        let steps = [(); 3].map(|()| cases.pick(&[":", ":", ":", "::-1", "::-1", "1:", "::2"]));
        let order = cases.pick(&[[0, 1, 2, 3], [0, 2, 1, 3], [2, 1, 0, 3], [2, 0, 1, 3]]);
        let view = sliced(&images, &format!(":, {}", steps.join(", "))).transpose(&order).unwrap();
        check_copy(&view);
        let last_axes = &view.shape()[cases.below(4)..];
        let (expected, other) = (values(&view), cases.array(last_axes, dtype));
        assert!(values(&view.astype(DType::Float64).unwrap()) == expected, "{view:?}");
        let greater = |view: &NDArray| values(&view.maximum(&other).unwrap());
        assert!(greater(&view) == greater(&view.copy().unwrap()), "{view:?} and {other:?}");
    }
}

#[test]
fn three_or_four_axes_are_reversed_whether_or_not_they_collide_in_cache() {
    let mut cases = Cases::new(52);
    let shapes: [&[isize]; 7] =
        [&[19, 7, 37], &[32, 32, 41], &[37, 128, 8], &[43, 512, 2], &[32, 32, 7, 5], &[22, 9, 6, 17], &[64, 64, 4, 4]];
    for (shape, dtype) in shapes.into_iter().flat_map(|shape| OF_EACH_WIDTH.map(|dtype| (shape, dtype))) {
        let whole = cases.buffer(shape.iter().product::<isize>() as usize, dtype).reshape(shape).unwrap();
        check_copy(&whole.transpose(&(0..shape.len() as isize).rev().collect::<Vec<_>>()).unwrap());
    }
}

#[test]
fn a_block_of_short_axes_is_repeated_along_outer_ones() {
    let mut cases = Cases::new(53);
    for _ in 0..400 {
        let shape: Vec<_> = (0..3 + cases.below(3)).map(|_| cases.pick(&[2, 2, 3, 5, 17])).collect();
        let distinct: Vec<_> = shape.iter().map(|&len| if cases.one_in(2) { 1 } else { len }).collect();
        let dtype = cases.pick(&OF_EACH_WIDTH);
        check_copy(&cases.array(&distinct, dtype).broadcast_to(&shape).unwrap());
    }
}

#[test]
fn two_arrays_of_short_rows_are_joined() {
    let mut cases = Cases::new(14);
    for round in 0..600 {
        let dtype = cases.pick(&OF_EACH_WIDTH);
        let lanes = 16 / dtype.itemsize();
        let (rows, left) = (if round % 50 == 0 { 70_001 } else { 1 + cases.below(70) }, 1 + cases.below(lanes - 1));
        let widths = [left, 1 + cases.below(lanes - left)];
        let parts = widths.map(|width| {
            let across = cases.pick(&[1, 1, 1, 0, 2]);
            let down = cases.pick(&[width * across, width * across, width * across + 1, 0, 19]);
            let buffer = cases.buffer((rows - 1) * down + (width - 1) * across + 1, dtype);
            buffer.as_strided(&[rows, width], &[down as isize, across as isize], 0).unwrap()
        });
        let [left, right] = [&parts[0], &parts[1]].map(values);
        let pairs = left.chunks(widths[0]).zip(right.chunks(widths[1]));
        let expected: Vec<_> = pairs.flat_map(|(left, right)| [left, right].concat()).collect();
        assert!(values(&NDArray::concatenate(&parts, 1).unwrap()) == expected, "{parts:?}");
    }
}

#[test]
fn channels_are_added_to_pixels_and_rolled() {
    let mut cases = Cases::new(15);
    for dtype in OF_EACH_WIDTH {
        for channels in 1..=16 / dtype.itemsize() {
            let (image, count) =
                (cases.buffer(90 * channels, dtype).reshape(&[9, 10, -1]).unwrap(), 1 + cases.below(3));
            let constants = NDArray::from_slice(&[1, 2, 3, 4, 5, 6], &[3, 2]).unwrap();
            let padded = image.pad(&[[0, 0], [0, 0], [0, count]], &Padding::Constant(constants.into())).unwrap();
            let mut pixels = values(&image);
            let expected: Vec<_> =
                pixels.chunks(channels).flat_map(|pixel| [pixel, &[6.0; 3][..count]].concat()).collect();
            assert!(values(&padded) == expected, "{count} after {image:?}");
            pixels.chunks_mut(channels).for_each(|pixel| pixel.rotate_right(count % channels));
            assert!(values(&image.roll(&[count as isize], Some(&[2])).unwrap()) == pixels, "{image:?} by {count}");
        }
    }
}

#[test]
fn cropped_rows_of_every_length_are_copied() {
    let whole = Cases::new(19).buffer(4000, DType::UInt8);
    (1..300).chain(1020..1030).for_each(|len| check_copy(&whole.as_strided(&[3, len], &[1100, 1], 5).unwrap()));
}

#[test]
fn a_transpose_has_any_rows_left_over_from_its_widest_bands() {
    let mut cases = Cases::new(50);
    for dtype in OF_EACH_WIDTH {
        for (short, long) in (7..70).flat_map(|short| [(short, 72), (short, 149)]) {
            for [rows, cols] in [[short, long], [long, short]] {
                check_copy(
                    &cases.buffer(rows * cols, dtype).as_strided(&[rows, cols], &[1, rows as isize], 0).unwrap(),
                );
            }
        }
    }
}

#[test]
fn threads_share_a_transpose_in_bands_or_in_strips() {
    let mut cases = Cases::new(20);
    let shapes = [[1, 419, 1046], [1, 37, 14_001], [1, 20, 30_001], [3, 150, 1203], [1, 2332, 263], [1, 1280, 1280]];
    for [count, rows, cols] in shapes {
        let whole = cases.buffer(count * rows * cols, DType::Float32);
        let flipped = whole.reshape(&[count, cols, rows].map(|len| len as isize)).unwrap().swapaxes(1, 2).unwrap();
        let (plain, expected) = (flipped.copy().unwrap(), values(&flipped));
        assert!(values(&plain) == expected, "{flipped:?}");
        for other in [&plain, &flipped] {
            let sums = values(&flipped.add(other).unwrap());
            assert!(sums.iter().zip(&expected).all(|(sum, value)| *sum == 2.0 * value), "{flipped:?} + {other:?}");
        }
    }
}

#[test]
fn a_transpose_whose_rows_collide_in_cache_fills_just_its_target() {
    let mut cases = Cases::new(49);
    for (dtype, [rows, cols], drift) in OF_EACH_WIDTH
        .into_iter()
        .flat_map(|dtype| [[17, 70], [37, 300], [128, 64], [129, 257], [300, 100]].map(|shape| (dtype, shape)))
        .flat_map(|(dtype, shape)| [0, -1, 1].map(|drift| (dtype, shape, drift)))
    {
        let page = (4096 / dtype.itemsize()).strict_add_signed(drift);
        let view = cases.buffer(cols * page, dtype).as_strided(&[rows, cols], &[1, page as isize], 3).unwrap();
        let frame = NDArray::full(&[rows, page], 99, dtype, Order::C).unwrap();
        sliced(&frame, &format!(":, 1:{}", cols + 1)).assign(&view).unwrap();
        let framed = |row: &[f64]| [&[99.0][..], row, &vec![99.0; page - cols - 1]].concat();
        assert!(values(&frame) == values(&view).chunks(cols).flat_map(framed).collect::<Vec<_>>(), "{view:?}");
    }
}

#[test]
fn a_value_fills_short_rows_and_nothing_between_them() {
    for dtype in OF_EACH_WIDTH {
        for cols in 2..40 {
            let frame = NDArray::zeros(&[3000, cols + 2], dtype, Order::C).unwrap();
            sliced(&frame, ":, 1:-1").fill(7).unwrap();
            assert!(values(&frame) == [&[0.0][..], &vec![7.0; cols], &[0.0]].concat().repeat(3000), "{frame:?}");
        }
    }
}

#[test]
fn the_same_columns_are_taken_from_each_of_many_rows() {
    let mut cases = Cases::new(22);
    for _ in 0..200 {
        let (rows, cols, dtype) = (20 + cases.below(700), 1 + cases.below(40), cases.pick(&OF_EACH_WIDTH));
        let table = cases.array(&[rows, cols], dtype);
        let picked: Vec<i32> = (0..3 + cases.below(12)).map(|_| cases.below(cols) as i32).collect();
        let taken = table.take(NDArray::from_slice(&picked, &[picked.len()]).unwrap(), Some(1)).unwrap();
        let all = values(&table);
        let expected: Vec<_> = all.chunks(cols).flat_map(|row| picked.iter().map(|&col| row[col as usize])).collect();
        assert!(values(&taken) == expected, "{picked:?} of {table:?}");
    }
}

#[test]
fn a_mask_of_any_density_extracts_its_elements_and_lists_their_places() {
    let mut cases = Cases::new(23);
    for dtype in OF_EACH_WIDTH {
        for (len, odds) in
            [0, 63, 80, 81, 200, 40_001].into_iter().flat_map(|len| [1, 2, 7, 50].map(|odds| (len, odds)))
        {
            let flags: Vec<u8> =
                (0..len).map(|_| if cases.one_in(odds) { 1 + cases.below(255) as u8 } else { 0 }).collect();
            let mask = NDArray::from_slice(&flags, &[len]).unwrap().view(DType::Bool).unwrap();
            let (vector, places) = (cases.array(&[len + odds % 2], dtype), (0..len).filter(|&place| flags[place] != 0));
            let all = values(&vector);
            let expected: Vec<_> = places.clone().map(|place| all[place]).collect();
            assert!(values(&mask.extract(&vector.copy().unwrap()).unwrap()) == expected, "1 in {odds} of {vector:?}");
            assert!(values(&vector.compress(&mask, Some(0)).unwrap()) == expected, "1 in {odds} of {vector:?}");
            assert!(values(&mask.flatnonzero().unwrap()).into_iter().eq(places.map(|place| place as f64)));
        }
    }
}
