//! Operands that kernels read in ways of their own: a transposed one, and a row that every other row meets.

use ndlane::{DType, Elementwise, NDArray, Output};

use super::cases::{Cases, values, values_as};
use super::elementwise::expected;
use crate::support::sliced;
use crate::testing::test;

const DTYPES: [DType; 4] = [DType::Float32, DType::Float64, DType::Int32, DType::Int64];

/// Checks the difference of `operand` and each of the `others` both ways round, and in place in a crop of a frame.
fn check_differences(cases: &mut Cases, shape: [usize; 3], operand: &NDArray, others: &[NDArray]) {
    let frame = cases.array(&[shape[0], shape[1] + 1, shape[2] + 2], operand.dtype()).copy().unwrap();
    let crop = sliced(&frame, ":, 1:, 1:-1");
    let pairs = others.iter().chain([&crop]).flat_map(|other| [(operand, other), (other, operand)]);
    for (a, b) in pairs {
        let (wanted, before) = (expected(a, b, &shape, |a, b| a - b), crop.copy().unwrap());
        assert!(values_as(&a.subtract(b).unwrap(), &shape) == wanted, "{a:?} less {b:?}");
        let whole = values(&frame);
        Elementwise::Subtract.apply(&[a.into(), b.into()], Output::NEW.out(&crop)).unwrap();
        assert!(values(&crop) == wanted, "{a:?} less {b:?} to {crop:?}");
        crop.assign(&before).unwrap();
        assert!(values(&frame) == whole, "{crop:?} was overrun");
    }
}

#[test]
fn a_transposed_operand_meets_a_matrix_a_row_a_column_or_a_value() {
    let mut cases = Cases::new(51);
    let shapes =
        [[1, 33, 519], [1, 131, 67], [1, 2, 700], [1, 701, 4], [1, 700, 5], [3, 36, 40], [1, 256, 70], [1, 1024, 19]];
    for (round, shape @ [stack, rows, cols]) in shapes.into_iter().flat_map(|shape| [shape; 2]).enumerate() {
        let dtype = DTYPES[round % 4];
        let turned = cases.array(&[stack, cols, rows], dtype).copy().unwrap().transpose(&[0, 2, 1]).unwrap();
        let others = [&shape[..], &[cols], &[rows, 1], &[]].map(|shape| cases.array(shape, dtype).copy().unwrap());
        check_differences(&mut cases, shape, &turned, &others);
        check_differences(&mut cases, shape, &sliced(&turned, "..., ::-1"), &others[..1]);
        let less_three: Vec<_> = values(&turned).iter().map(|value| value - 3.0).collect();
        assert!(values(&turned.subtract(3).unwrap()) == less_three, "{turned:?}");
    }
}

#[test]
fn a_transposed_operand_is_staged_in_rows_of_whole_kilobytes() {
    let mut cases = Cases::new(52);
    for (dtype, shape @ [rows, cols]) in [
        (DType::UInt8, [70, 1024]),
        (DType::Int16, [512, 512]),
        (DType::Float32, [256, 256]),
        (DType::Float64, [37, 128]),
    ] {
        let (turned, other) =
            (cases.array(&[cols, rows], dtype).copy().unwrap().t().unwrap(), cases.array(&shape, dtype));
        let wanted = expected(&turned, &other, &shape, f64::max);
        assert!(values(&other.copy().unwrap().maximum(&turned).unwrap()) == wanted, "{turned:?}");
        assert!(values(&turned.maximum(&other).unwrap()) == wanted, "{turned:?} and {other:?}");
    }
}

#[test]
fn any_number_of_long_rows_meet_the_same_row() {
    let mut cases = Cases::new(53);
    let shapes = [[1, 2, 256], [1, 3, 257], [1, 7, 264], [1, 40, 303], [3, 5, 272], [2, 3, 6001], [1, 1500, 3]];
    for (round, shape @ [stack, _, cols]) in shapes.into_iter().flat_map(|shape| [shape; 2]).enumerate() {
        let dtype = DTYPES[round % 4];
        let [row, matrix] = [[stack, 1, cols], shape].map(|shape| cases.array(&shape, dtype).copy().unwrap());
        check_differences(&mut cases, shape, &row, &[matrix]);
    }
}
