//! Indexing, and the copies that rearrange, against what their definitions say of each element.

use ndlane::{DType, ErrorKind, IndexMode, Indexing, NDArray, Order, Padding, Result};

use crate::support::{layouts, sliced, source_of};
use crate::testing::test;

const WIDTHS: [DType; 4] = [DType::UInt8, DType::Float16, DType::Float32, DType::Int64];

/// The same small, varied values in every layout.
fn varied(shape: &[usize], dtype: DType) -> Result<[NDArray; 3]> {
    let values: Vec<u8> = (0..shape.iter().product::<usize>()).map(|index| (1 + index * 7 % 101) as u8).collect();
    Ok(layouts(&NDArray::from_slice(&values, shape)?.astype(dtype)?))
}

fn samples(shape: &[usize]) -> impl Iterator<Item = NDArray> {
    WIDTHS.into_iter().flat_map(|dtype| varied(shape, dtype).unwrap())
}

fn coordinates(shape: &[usize]) -> impl Iterator<Item = Vec<isize>> {
    let place = move |index: usize, axis: usize| index / shape[axis + 1..].iter().product::<usize>() % shape[axis];
    (0..shape.iter().product()).map(move |index| (0..shape.len()).map(|axis| place(index, axis) as isize).collect())
}

fn at(array: &NDArray, place: &[isize]) -> f64 {
    array.get(place).unwrap().to_f64()
}

#[track_caller]
fn assert_elements(actual: &NDArray, shape: &[usize], expected: impl Fn(&[isize]) -> f64) {
    assert_eq!(actual.shape(), shape);
    assert_eq!(actual.to_vec::<f64>().unwrap(), coordinates(shape).map(|place| expected(&place)).collect::<Vec<_>>());
}

fn vector(values: &[i32]) -> NDArray {
    NDArray::from_slice(values, &[values.len()]).unwrap()
}

#[test]
fn take_puts_the_axes_of_the_indices_in_place_of_its_axis() -> Result<()> {
    let indices = NDArray::from_slice(&[2_i64, -1, 0, 2], &[2, 2])?;
    for a in samples(&[3, 4, 5]) {
        let index = |place: &[isize]| at(&indices, place) as isize;
        assert_elements(&a.take(&indices, Some(0))?, &[2, 2, 4, 5], |p| at(&a, &[index(&p[..2]), p[2], p[3]]));
        assert_elements(&a.take(&indices, Some(1))?, &[3, 2, 2, 5], |p| at(&a, &[p[0], index(&p[1..3]), p[3]]));
        assert_elements(&a.take(&indices, Some(-1))?, &[3, 4, 2, 2], |p| at(&a, &[p[0], p[1], index(&p[2..])]));
        assert_elements(&a.take(&indices, None)?, &[2, 2], |p| a.item_at(index(p)).unwrap().to_f64());
        let backwards = NDArray::arange(-1, -61, -1, DType::Int32)?;
        assert_elements(&a.take(&backwards, None)?, &[60], |p| a.item_at(59 - p[0]).unwrap().to_f64());
    }
    Ok(())
}

#[test]
fn modes_wrap_or_clip_an_index() -> Result<()> {
    let take = |mode| vector(&[10, 11, 12]).take_with(vector(&[-4, -1, 7]), None, mode)?.to_vec::<i32>();
    assert_eq!(take(IndexMode::Wrap)?, [12, 12, 11]);
    assert_eq!(take(IndexMode::Clip)?, [10, 10, 12]);
    assert_eq!(take(IndexMode::Raise).unwrap_err().to_string(), "take: index -4 is out of range for 3 elements");
    Ok(())
}

#[test]
fn a_flat_index_is_checked_against_the_size() {
    let error = vector(&[1, 2, 3, 4]).reshape(&[2, 2]).unwrap().item_at(4).unwrap_err();
    assert_eq!(error.to_string(), "item: index 4 is out of range for 4 elements");
}

#[test]
fn each_lane_has_its_own_indices() -> Result<()> {
    let indices = NDArray::from_slice(&[3, 0, 1, -1, 2, 2], &[3, 2])?;
    for a in samples(&[3, 4]) {
        assert_elements(&a.take_along_axis(&indices, Some(1))?, &[3, 2], |p| at(&a, &[p[0], at(&indices, p) as isize]));
        let mut expected = a.to_vec::<i32>()?;
        (expected[3], expected[0], expected[5], expected[7], expected[10]) = (8, 9, 8, 9, 9);
        a.put_along_axis(&indices, vector(&[8, 9]), Some(1))?;
        assert_eq!(a.to_vec::<i32>()?, expected);
    }
    Ok(())
}

#[test]
fn put_counts_in_c_order_and_repeats_its_values() -> Result<()> {
    for a in samples(&[3, 4]) {
        let mut expected = a.to_vec::<i32>()?;
        (expected[1], expected[11], expected[6]) = (2, 2, 1);
        a.put(vector(&[1, -1, 6, 1]), vector(&[1, 2]), IndexMode::Raise)?;
        assert_eq!(a.to_vec::<i32>()?, expected);
    }
    Ok(())
}

#[test]
fn one_bad_index_stops_every_write() -> Result<()> {
    let (a, indices) = (vector(&[1, 2, 3]), vector(&[0, 1, 3]));
    let fraction = NDArray::from_slice(&[0.0, 1.5], &[2])?;
    let huge = NDArray::from_slice(&[0, u64::MAX], &[2])?;
    assert_eq!(a.put(&indices, 9, IndexMode::Raise).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(a.put_along_axis(&indices, 9, Some(0)).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(a.add_at(&huge, 9, 0).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(a.add_at(&fraction, 9, 0).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(a.to_vec::<i32>()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_target_may_be_its_own_indices_and_values() -> Result<()> {
    let a = vector(&[1, 2, 3, 0]);
    a.add_at(&a, &a, 0)?;
    assert_eq!(a.to_vec::<i32>()?, [1, 3, 5, 3]);
    Ok(())
}

#[test]
fn large_writes_apply_in_order_however_threads_share_them() -> Result<()> {
    // Short rows, long rows, and rows under an outer axis are each shared out in their own way.
    for [outer, count, extent, inner] in
        [[1, 3000, 7, 20], [1, 60, 7, 1030], [1, 200, 67, 1030], [1, 30, 19, 17_000], [9, 3000, 7, 1], [2, 700, 7, 3]]
    {
        let picks: Vec<i32> = (0..count).map(|index| (index * index % extent) as i32).collect();
        let values: Vec<f32> = (0..outer * count * inner).map(|index| 1.0 / (1 + index % 97) as f32).collect();
        let mut expected = vec![0.0_f32; outer * extent * inner];
        for (index, value) in values.iter().enumerate() {
            expected
                [(index / inner / count * extent + picks[index / inner % count] as usize) * inner + index % inner] +=
                value;
        }
        let sums = NDArray::zeros(&[outer, extent, inner], DType::Float32, Order::C)?;
        sums.add_at(vector(&picks), NDArray::from_slice(&values, &[outer, count, inner])?, 1)?;
        assert_eq!(sums.to_vec::<f32>()?, expected);
    }
    Ok(())
}

#[test]
fn large_writes_reach_the_few_rows_that_lie_far_from_the_others() -> Result<()> {
    let mut picks: Vec<i32> = (500..800).collect();
    (picks[1], picks[299]) = (0, 1999);
    let table = NDArray::zeros(&[2000, 512], DType::Float32, Order::C)?;
    table.add_at(vector(&picks), NDArray::ones(&[300, 512], DType::Float32, Order::C)?, 0)?;
    let expected: Vec<f32> = (0..2000).map(|row| if picks.contains(&row) { 512.0 } else { 0.0 }).collect();
    assert_eq!(table.sum(1)?.to_vec::<f32>()?, expected);
    Ok(())
}

#[test]
fn masks_pick_in_c_order_at_any_density() -> Result<()> {
    for period in [1, 2, 11, 40_000] {
        let flags: Vec<u8> = (0..33_003).map(|index| if index % period == 0 { 128 } else { 0 }).collect();
        let mask = NDArray::from_slice(&flags, &[3, 11_001])?.view(DType::Bool)?;
        let expected = (0..33_003).step_by(period);
        assert_eq!(mask.flatnonzero()?.to_vec::<i32>()?, expected.clone().collect::<Vec<_>>());
        assert_eq!(mask.nonzero()?[1].to_vec::<i32>()?, expected.map(|index| index % 11_001).collect::<Vec<_>>());
    }
    let a = vector(&[5, 6, 7, 8]).reshape(&[2, 2])?.t()?;
    assert_eq!(a.greater(5)?.extract(&a)?.to_vec::<i32>()?, [7, 6, 8]);
    assert_eq!(a.compress(vector(&[0, 3]), Some(1))?.to_vec::<i32>()?, [7, 8]);
    a.putmask(a.greater(5)?, vector(&[-1, -2, -3]))?;
    assert_eq!(a.to_vec::<i32>()?, [5, -2, -3, -1]);
    Ok(())
}

#[test]
fn tile_repeat_and_roll_move_elements_as_defined() -> Result<()> {
    for a in samples(&[3, 5]) {
        assert_elements(&a.tile(&[2, 1, 3])?, &[2, 3, 15], |p| at(&a, &[p[1], p[2] % 5]));
        assert_elements(&a.repeat(3, Some(1))?, &[3, 15], |p| at(&a, &[p[0], p[1] / 3]));
        assert_elements(&a.repeat(vector(&[2, 0, 1]), Some(0))?, &[3, 5], |p| at(&a, &[p[0] / 2 * 2, p[1]]));
        assert_elements(&a.roll(&[1, -7], Some(&[0, 1]))?, &[3, 5], |p| at(&a, &[p[0] - 1, (p[1] + 7) % 5]));
        assert_elements(&a.roll(&[4], None)?, &[3, 5], |p| a.item_at(p[0] * 5 + p[1] - 4).unwrap().to_f64());
    }
    Ok(())
}

#[test]
fn runs_of_any_length_repeat_in_every_width() -> Result<()> {
    for (len, period) in [(2, 1), (3, 2), (70, 5), (700, 41), (30_000, 3)] {
        let counts: Vec<i32> = (0..len).map(|index| if index % 97 > 80 { 0 } else { index * 7 % period }).collect();
        for a in samples(&[len as usize]) {
            let runs = a.to_vec::<f64>()?.into_iter().zip(&counts);
            let expected: Vec<f64> = runs.flat_map(|(value, &count)| vec![value; count as usize]).collect();
            assert_eq!(a.repeat(vector(&counts), None)?.to_vec::<f64>()?, expected);
        }
    }
    Ok(())
}

#[test]
fn short_rows_of_every_width_are_taken() -> Result<()> {
    let picks = [4, 0, 0, 3, 4, 1];
    for len in 1..=66 {
        for a in samples(&[2, 5, len]) {
            let expected = |p: &[isize]| at(&a, &[p[0], picks[p[1] as usize] as isize, p[2]]);
            assert_elements(&a.take(vector(&picks), Some(1))?, &[2, 6, len], expected);
        }
    }
    Ok(())
}

#[test]
fn bytes_pick_the_pixels_of_a_palette_wherever_it_starts() -> Result<()> {
    let picks: Vec<u8> = (0..=255).rev().chain(0..45).collect();
    let indices = NDArray::from_slice(&picks, &[picks.len()])?;
    let bytes: Vec<u8> = (0..2100).map(|at| (at % 251) as u8).collect();
    let buffer = NDArray::from_slice(&bytes, &[bytes.len()])?;
    for (channels, start) in [2, 3, 4, 8].into_iter().flat_map(|channels| [0, 1, 2, 4].map(|start| (channels, start))) {
        let palette = |colours| buffer.as_strided(&[colours, channels], &[channels as isize, 1], start as isize);
        let wanted = picks.iter().flat_map(|&pick| &bytes[start + usize::from(pick) * channels..][..channels]);
        assert!(palette(256)?.take(&indices, Some(0))?.to_vec::<u8>()?.iter().eq(wanted), "{channels} from {start}");
        let error = palette(255)?.take(&indices, Some(0)).unwrap_err();
        assert_eq!(error.to_string(), "take: index 255 is out of range for axis 0 of size 255");
    }
    Ok(())
}

#[test]
fn any_channels_of_many_pixels_are_taken() -> Result<()> {
    let picks: [&[i32]; 6] = [&[2, 1, 0], &[0, 0], &[1, 2, 1, 0], &[2, 0, 1, 2, 0], &[1; 16], &[0, 2, 1, 1, 0, 2, 2]];
    for dtype in [DType::UInt8, DType::Int16, DType::Float32, DType::Float64] {
        for (pixels, channels) in [(64, 3), (67, 4), (70, 5), (65, 17)] {
            for image in varied(&[2, pixels, channels], dtype)? {
                for picked in picks {
                    assert_elements(&image.take(vector(picked), Some(2))?, &[2, pixels, picked.len()], |place| {
                        at(&image, &[place[0], place[1], picked[place[2] as usize] as isize])
                    });
                }
            }
        }
    }
    Ok(())
}

#[test]
fn the_same_few_rows_are_taken_from_many_small_matrices() -> Result<()> {
    let picked = [2, 0, 2, 1];
    for (count, cols, dtype) in
        [(5, 2, DType::Float32), (257, 3, DType::UInt8), (300, 5, DType::Int16), (9, 7, DType::Float64)]
    {
        for stack in varied(&[2, count, 3, cols], dtype)? {
            assert_elements(&stack.take(vector(&picked), Some(2))?, &[2, count, 4, cols], |place| {
                at(&stack, &[place[0], place[1], picked[place[2] as usize] as isize, place[3]])
            });
        }
    }
    Ok(())
}

#[test]
fn pixels_and_points_are_taken_whole_from_rows_of_any_length() -> Result<()> {
    for (lanes, extent, count) in [(70, 4, 4), (70, 3, 2), (26, 7, 6), (2, 40, 43)] {
        let picked: Vec<i32> = (0..count).map(|index| (index * index + 2) % extent).collect();
        for (channels, dtype) in [2, 3, 4, 6].into_iter().flat_map(|channels| WIDTHS.map(|dtype| (channels, dtype))) {
            let [wide, ..] = varied(&[lanes, extent as usize, channels + 1], dtype)?;
            let cropped = sliced(&wide, ":, :, 1:");
            for a in [cropped.copy()?, sliced(&cropped.copy()?, "::-1, ::-1"), cropped] {
                assert_elements(&a.take(vector(&picked), Some(1))?, &[lanes, picked.len(), channels], |place| {
                    at(&a, &[place[0], picked[place[1] as usize] as isize, place[2]])
                });
            }
        }
    }
    Ok(())
}

#[test]
fn few_or_most_rows_are_taken_from_a_large_array_of_any_layout() -> Result<()> {
    for a in varied(&[3, 41, 35], DType::UInt8)? {
        for (axis, count) in [(1, 3), (1, 50), (-2, 50), (-1, 50)] {
            let (picked, along) =
                ((0..count).map(|index| index * 11 % 35).collect::<Vec<_>>(), (axis + 3) as usize % 3);
            let mut shape = a.shape().to_vec();
            shape[along] = picked.len();
            assert_elements(&a.take(vector(&picked), Some(axis))?, &shape, |place| {
                let mut place = place.to_vec();
                place[along] = picked[place[along] as usize] as isize;
                at(&a, &place)
            });
        }
        for axis in [3, -4, isize::MIN, isize::MAX] {
            assert_eq!(a.take(vector(&[0; 50]), Some(axis)).unwrap_err().kind(), ErrorKind::Index);
        }
    }
    Ok(())
}

#[test]
fn the_last_write_wins_in_many_short_rows() -> Result<()> {
    let (rows, pick) = (300, |row: isize, col: isize| (row * row + col) % 7);
    for cols in 2..=6 {
        let values = NDArray::arange(0, rows as i32 * cols as i32, 1, DType::Int32)?.reshape(&[-1, cols as isize])?;
        // In C order, rows that all go to one column would count as one long row.
        let [_, values, _] = layouts(&values);
        for width in [1, cols] {
            let picks: Vec<_> = coordinates(&[rows, width]).map(|place| pick(place[0], place[1]) as i32).collect();
            let indices = NDArray::from_slice(&picks, &[rows, width])?;
            // With one column in the target, all the values of a row go to it.
            for lanes in [cols, 1].into_iter().filter(|&lanes| lanes == cols || width == cols) {
                let target = NDArray::zeros(&[7, lanes], DType::Int32, Order::C)?;
                target.put_along_axis(&indices, &values, Some(0))?;
                let mut expected = vec![0; 7 * lanes];
                for index in 0..rows * cols {
                    expected[picks[index / cols * width + index % width] as usize * lanes + index % lanes] =
                        index as i32;
                }
                assert_eq!(target.to_vec::<i32>()?, expected, "{cols} columns, {width} of indices, {lanes} lanes");
            }
        }
    }
    Ok(())
}

#[test]
fn each_of_many_rows_is_repeated_in_its_own_matrix() -> Result<()> {
    for (times, cols, dtype) in
        [(3, 2, DType::UInt8), (17, 3, DType::Float32), (8, 5, DType::Int16), (5, 37, DType::Float64)]
    {
        for rows in varied(&[70, 1, cols], dtype)? {
            assert_elements(&rows.repeat(times as i32, Some(1))?, &[70, times, cols], |place| {
                at(&rows, &[place[0], 0, place[2]])
            });
        }
    }
    Ok(())
}

#[test]
fn narrow_parts_of_a_large_array_each_reach_their_own_columns() -> Result<()> {
    let whole = NDArray::arange(0, 3 * 70_001 * 6, 1, DType::Float32)?.reshape(&[3, -1, 6])?;
    let parts =
        [sliced(&whole, "..., :1"), sliced(&whole, "..., 1:4").astype(DType::Int32)?, sliced(&whole, "..., 4:")];
    let is_whole = |joined: NDArray| joined.equal(&whole)?.all(..)?.item().map(|all| all.to_f64() == 1.0);
    assert!(is_whole(NDArray::concatenate(&parts, 2)?)?);
    assert!(is_whole(NDArray::stack(&whole.unstack(2)?, 2)?)?);
    assert!(is_whole(NDArray::stack(&whole.reshape(&[-1, 18])?.unstack(1)?, 1)?.reshape(&[3, -1, 6])?)?);
    Ok(())
}

#[test]
fn a_bad_index_is_found_wherever_it_lies() -> Result<()> {
    let a = vector(&[5, 6, 7]);
    for (dtype, place) in
        [DType::Int32, DType::Int64, DType::Float32].into_iter().flat_map(|d| [0, 7, 13, 16, 18].map(|p| (d, p)))
    {
        let indices = NDArray::ones(&[19], dtype, Order::C)?;
        for (index, [raised, wrapped, clipped]) in [(3, [0, 5, 7]), (-4, [0, 7, 5]), (-3, [5, 5, 5]), (-1, [7, 7, 5])] {
            indices.set(&[place], index)?;
            let taken = |mode| a.take_with(&indices, None, mode).map_or(0.0, |taken| at(&taken, &[place]));
            assert_eq!(
                [IndexMode::Raise, IndexMode::Wrap, IndexMode::Clip].map(taken),
                [raised, wrapped, clipped].map(f64::from)
            );
        }
    }
    Ok(())
}

#[test]
fn argwhere_takes_indices_apart_for_any_extents() -> Result<()> {
    for shape in [&[7, 1, 641][..], &[3, 64, 5, 3], &[2500, 1], &[1, 2500]] {
        let expected: Vec<i32> = coordinates(shape).flatten().map(|coordinate| coordinate as i32).collect();
        assert_eq!(NDArray::ones(shape, DType::Bool, Order::C)?.argwhere()?.to_vec::<i32>()?, expected);
    }
    Ok(())
}

#[test]
fn pixels_as_wide_as_an_element_move_whole() -> Result<()> {
    for (dtype, channels) in [(DType::UInt8, 2), (DType::UInt8, 4), (DType::UInt8, 8), (DType::Float32, 2)] {
        // The wider pixels leave some crops out of line with the wide element.
        for (stored, first) in [(channels, 0), (channels + 1, 0), (2 * channels, 1), (2 * channels, channels)] {
            let [image, ..] = varied(&[31, 37, stored], dtype)?;
            let turned = sliced(&image, &format!("::-1, :, {first}:{}", first + channels)).swapaxes(0, 1)?;
            assert_elements(&turned.copy()?, turned.shape(), |p| at(&turned, p));
        }
        let [square, ..] = varied(&[33, 33, channels], dtype)?;
        let before = square.copy()?;
        square.assign(square.swapaxes(0, 1)?)?;
        assert_elements(&square, square.shape(), |p| at(&before, &[p[1], p[0], p[2]]));
    }
    Ok(())
}

#[test]
fn borders_wider_than_the_array_keep_their_pattern() -> Result<()> {
    let source = |padding: &Padding, place, len| source_of(padding, place, len).unwrap();
    for a in varied(&[2, 3], DType::Int16)? {
        for padding in [Padding::Edge, Padding::Reflect, Padding::Symmetric, Padding::Wrap] {
            let expected = |p: &[isize]| at(&a, &[source(&padding, p[0] - 1, 2), source(&padding, p[1] - 17, 3)]);
            assert_elements(&a.pad(&[[1, 6], [17, 2]], &padding)?, &[9, 22], expected);
        }
    }
    let padded = vector(&[1]).pad(&[[2, 1]], &Padding::Constant(vector(&[7, 8]).into()))?;
    assert_eq!(padded.to_vec::<i32>()?, [7, 7, 1, 8]);
    Ok(())
}

#[test]
fn triangles_and_diagonals_follow_k() -> Result<()> {
    for (a, k) in samples(&[2, 3, 4]).zip([-9, -2, -1, 0, 1, 3, isize::MAX, isize::MIN].into_iter().cycle()) {
        assert_elements(&a.triu(k)?, a.shape(), |p| if p[2] - p[1] >= k { at(&a, p) } else { 0.0 });
        assert_elements(&a.tril(k)?, a.shape(), |p| if p[2] - p[1] <= k { at(&a, p) } else { 0.0 });
        assert_elements(&NDArray::eye(3, 4, k, a.dtype(), Order::F)?, &[3, 4], |p| f64::from(p[1] - p[0] == k));
        assert_elements(&a.diagonal(1, 1, 2)?, &[2, 3], |p| at(&a, &[p[0], p[1], p[1] + 1]));
    }
    assert_eq!(vector(&[4]).diag(-1)?.to_vec::<i32>()?, [0, 0, 4, 0]);
    Ok(())
}

#[test]
fn parts_are_views() -> Result<()> {
    for a in varied(&[4, 6], DType::Float64)? {
        let (halves, cuts, columns) = (a.split(2, 0)?, a.split_at(&[1, -2], 1)?, a.unstack(1)?);
        let windows = a.sliding_window_view(&[3], Some(&[1]))?;
        a.muli(2)?;
        assert_elements(&halves[1], &[2, 6], |p| at(&a, &[p[0] + 2, p[1]]));
        assert_elements(&cuts[1], &[4, 3], |p| at(&a, &[p[0], p[1] + 1]));
        assert_elements(&columns[5], &[4], |p| at(&a, &[p[0], 5]));
        assert_elements(&windows, &[4, 4, 3], |p| at(&a, &[p[0], p[1] + p[2]]));
        assert!(!windows.is_writable());
    }
    Ok(())
}

#[test]
fn a_cartesian_grid_has_its_first_vector_along_a_row() -> Result<()> {
    let grids = NDArray::meshgrid(&[vector(&[0, 1, 2]), vector(&[0, 1])], Indexing::Xy, false)?;
    assert_elements(&grids[0], &[2, 3], |p| p[1] as f64);
    assert_elements(&grids[1], &[2, 3], |p| p[0] as f64);
    Ok(())
}
