use ndlane::{DType, Elementwise, Fusion, NDArray, Order, Output, Slice};

use super::cases::{Cases, values, values_as};
use crate::support::sliced;
use crate::testing::test;

type Reference = fn(f64, f64) -> f64;

const OPERATIONS: [(Elementwise, Reference); 6] = [
    (Elementwise::Add, |a, b| a + b),
    (Elementwise::Multiply, |a, b| a * b),
    (Elementwise::Maximum, f64::max),
    (Elementwise::Minimum, f64::min),
    (Elementwise::Less, |a, b| f64::from(a < b)),
    (Elementwise::NotEqual, |a, b| f64::from(a != b)),
];

pub fn expected(a: &NDArray, b: &NDArray, shape: &[usize], reference: Reference) -> Vec<f64> {
    values_as(a, shape).into_iter().zip(values_as(b, shape)).map(|(a, b)| reference(a, b)).collect()
}

#[test]
fn any_layouts_and_dtypes_broadcast_to_the_values_of_a_plain_loop() {
    let mut cases = Cases::new(1);
    for round in 0..300 {
        let shape = cases.shape(if round % 30 == 0 { 80_000 } else { 1500 });
        let (dtypes, other) = ([cases.pick(&DType::ALL[1..]), cases.pick(DType::ALL)], cases.within(&shape));
        let second_dtype = dtypes[cases.below(2)];
        let mut pair = [cases.array(&shape, dtypes[0]), cases.array(&other, second_dtype)];
        pair.rotate_left(cases.below(2));
        let ([a, b], (operation, reference)) = (&pair, cases.pick(&OPERATIONS));
        let result = operation.apply(&[a.into(), b.into()], Output::NEW).unwrap();
        assert!(result.is_c_contiguous() && result.shape() == shape);
        assert!(values(&result) == expected(a, b, &shape, reference), "{operation:?} of {a:?} and {b:?}");
    }
}

#[test]
fn a_column_meets_rows_of_every_length_on_either_side_and_in_place() {
    let mut cases = Cases::new(15);
    let lengths = (1..42).chain([64, 255, 256, 301, 2047, 2048]);
    for (len, dtype) in lengths.flat_map(|len| [DType::Int32, DType::Float32, DType::Float64].map(|dtype| (len, dtype)))
    {
        let shape = [2, 1 + 4100 / len, len];
        let (table, column) = (cases.array(&shape, dtype).copy().unwrap(), cases.array(&[shape[1], 1], dtype));
        let row = cases.array(&[len], dtype);
        for (a, b) in [(&table, &column), (&column, &table), (&column, &row)] {
            let difference = a.subtract(b).unwrap();
            assert!(values(&difference) == expected(a, b, difference.shape(), |a, b| a - b), "{a:?} less {b:?}");
        }
        let wanted = expected(&table, &column, &shape, |a, b| a - b);
        table.subi(&column).unwrap();
        assert!(values(&table) == wanted, "{table:?} less {column:?}, in place");
    }
}

#[test]
fn small_rows_and_columns_broadcast_with_no_plan() {
    let mut cases = Cases::new(17);
    let shapes = [[1, 1, 1], [2, 3, 2], [4, 4, 4], [1, 16, 5], [17, 1, 3], [2, 100, 4], [3, 2, 35]];
    for ([planes, rows, cols], dtype) in shapes.into_iter().flat_map(|s| [(s, DType::Int16), (s, DType::Float32)]) {
        let shape = [planes, rows, cols];
        let parts: [&[usize]; 8] = [
            &shape,
            &[],
            &[cols],
            &[1, rows, cols],
            &[planes, 1, 1],
            &[planes, rows, 1],
            &[rows, 1],
            &[planes, 1, cols],
        ];
        let [whole, others @ ..] = parts.map(|shape| cases.array(shape, dtype).copy().unwrap());
        for other in &others {
            let wanted = expected(&whole, other, &shape, |a, b| a - b);
            assert!(values(&whole.subtract(other).unwrap()) == wanted, "{whole:?} less {other:?}");
            assert!(values(&other.subtract(&whole).unwrap()) == expected(other, &whole, &shape, |a, b| a - b));
            let target = whole.copy().unwrap();
            target.subi(other).unwrap();
            assert!(values(&target) == wanted, "{whole:?} less {other:?}, in place");
            target.assign(other).unwrap();
            assert!(values(&target) == values_as(other, &shape), "{other:?} to {whole:?}");
            for bound in &others {
                let raised = expected(&whole, other, &shape, f64::max).into_iter();
                let wanted: Vec<f64> = raised.zip(values_as(bound, &shape)).map(|(x, bound)| x.min(bound)).collect();
                assert!(values(&whole.clip(other, bound).unwrap()) == wanted, "{whole:?} in {other:?} and {bound:?}");
            }
        }
    }
}

#[test]
fn threads_share_runs_rows_and_columns_with_no_plan() {
    // Each has the work that wakes a thread: as one run, in parts of a few rows, and as many rows.
    let mut cases = Cases::new(18);
    for shape @ [rows, cols] in [[1, 180_001], [3, 60_013], [17, 10_601], [701, 257]] {
        let [whole, others @ ..] = [&shape[..], &shape, &[cols], &[rows, 1], &[]]
            .map(|shape| cases.array(shape, DType::Float64).copy().unwrap());
        for other in &others {
            let wanted = expected(&whole, other, &shape, |a, b| a - b);
            assert!(values(&whole.subtract(other).unwrap()) == wanted, "{shape:?} less {:?}", other.shape());
            let target = whole.copy().unwrap();
            target.subi(other).unwrap();
            assert!(values(&target) == wanted, "{shape:?} less {:?}, in place", other.shape());
        }
        let (row, column) = (&others[1], &others[2]);
        assert!(values(&column.subtract(row).unwrap()) == expected(column, row, &shape, |a, b| a - b));
        assert!(values(&column.less(&whole).unwrap()) == expected(column, &whole, &shape, |a, b| f64::from(a < b)));
    }
}

#[test]
fn cropped_rows_of_every_length_are_read_and_written_where_they_lie() {
    let mut cases = Cases::new(16);
    let lengths = (3..19).chain([37, 255, 256]);
    for (len, dtype) in lengths.flat_map(|len| [DType::Int32, DType::Float32, DType::Float64].map(|dtype| (len, dtype)))
    {
        let shape = [2, 1 + 2100 / len, len];
        let frame = cases.array(&[2, shape[1] + 1, len + 2], dtype).copy().unwrap();
        let (crop, shifted) = (sliced(&frame, ":, 1:, 1:-1"), sliced(&frame, ":, :-1, 2:"));
        let others = [&shape[..], &[len], &[2, 1, len], &[]].map(|shape| cases.array(shape, dtype).copy().unwrap());
        for other in others.iter().chain([&shifted]) {
            assert!(values(&other.subtract(&crop).unwrap()) == expected(other, &crop, &shape, |a, b| a - b));
            let wanted = frame.copy().unwrap();
            sliced(&wanted, ":, 1:, 1:-1")
                .assign(crop.copy().unwrap().subtract(other.copy().unwrap()).unwrap())
                .unwrap();
            crop.subi(other).unwrap();
            assert!(values(&frame) == values(&wanted), "{crop:?} less {other:?}, in place");
        }
    }
}

#[test]
fn each_of_many_small_matrices_meets_its_own_row_or_column() {
    let mut cases = Cases::new(17);
    let stacks = [[1, 300, 2, 4], [3, 101, 3, 7], [1, 40, 7, 8], [2, 9, 17, 37], [2, 5, 2, 301], [1, 1500, 3, 17]];
    for (shape @ [outer, count, rows, cols], dtype) in
        stacks.into_iter().zip([DType::Float32, DType::Float64, DType::Int32].into_iter().cycle())
    {
        let frame = cases.array(&[outer, count + 1, rows + 1, cols + 1], dtype).copy().unwrap();
        let crop = sliced(&frame, ":, 1:, :0:-1, 1:");
        let parts = [shape, [outer, count, 1, cols], [1, count, 1, cols], [outer, count, rows, 1], [1, 1, rows, cols]];
        let others = parts.map(|part| cases.array(&part, dtype).copy().unwrap());
        for (a, b) in others.iter().chain([&crop]).flat_map(|a| [(a, &others[1]), (&others[3], a)]) {
            let found = a.subtract(b).unwrap();
            assert!(values(&found) == expected(a, b, found.shape(), |a, b| a - b), "{a:?} less {b:?}");
        }
        for other in &others {
            let wanted = frame.copy().unwrap();
            let differences = NDArray::from_slice(&expected(&crop, other, &shape, |a, b| a - b), &shape).unwrap();
            sliced(&wanted, ":, 1:, :0:-1, 1:").assign(differences.astype(dtype).unwrap()).unwrap();
            crop.subi(other).unwrap();
            assert!(values(&frame) == values(&wanted), "{crop:?} less {other:?}, in place");
        }
    }
}

#[test]
fn rows_of_a_few_values_meet_a_column_or_the_row_of_their_matrix() {
    let mut cases = Cases::new(18);
    for round in 0..120 {
        let dtype = cases.pick(&[DType::Float32, DType::Float64, DType::Int32, DType::Int64]);
        let (outer, cols) = (if round % 10 == 0 { 2 } else { 1 }, 2 + cases.below(4));
        let (count, rows) =
            if round % 10 == 0 { (250 + round, 17) } else { (15 + cases.below(40), 2 + cases.below(14)) };
        let shape = [outer, count, rows, cols];
        let part = [
            cases.pick(&[1, outer]),
            count,
            if round % 3 == 0 { rows } else { 1 },
            if round % 3 == 0 { 1 } else { cols },
        ];
        let whole = cases.array(&shape, dtype).copy().unwrap();
        let few = cases.array(&part, dtype);
        let few = if cases.one_in(4) { few } else { few.copy().unwrap() };
        for (a, b) in [(&whole, &few), (&few, &whole)] {
            assert!(values(&a.subtract(b).unwrap()) == expected(a, b, &shape, |a, b| a - b), "{a:?} less {b:?}");
        }
        let wanted = expected(&whole, &few, &shape, |a, b| a - b);
        whole.subi(&few).unwrap();
        assert!(values(&whole) == wanted, "{whole:?} less {few:?}, in place");
    }
}

#[test]
fn a_change_of_sign_keeps_the_other_bits_of_every_half() {
    let bits: Vec<u16> = (0..=u16::MAX).collect();
    for dtype in [DType::Float16, DType::BFloat16] {
        let halves = NDArray::from_slice(&bits, &[bits.len()]).unwrap().view(dtype).unwrap();
        let bits_of = |array: NDArray| array.view(DType::UInt16).unwrap().to_vec::<u16>().unwrap();
        assert!(bits_of(halves.abs().unwrap()).into_iter().eq(bits.iter().map(|bits| bits % 0x8000)), "{dtype}");
        assert!(bits_of(halves.negative().unwrap()).into_iter().eq((0x8000..=u16::MAX).chain(0..0x8000)), "{dtype}");
    }
}

#[test]
fn an_out_of_any_layout_gets_the_values_and_its_neighbours_keep_theirs() {
    let mut cases = Cases::new(2);
    for round in 0..200 {
        let shape = cases.shape(if round % 40 == 0 { 20_000 } else { 800 });
        let (dtype, other) = (cases.pick(&DType::ALL[1..]), cases.within(&shape));
        let (a, b) = (cases.array(&shape, dtype), cases.array(&other, dtype));
        let out_dtype = cases.pick(&[dtype, dtype, DType::Float32]);
        let (out, buffer) = cases.view(&shape, out_dtype);
        let (before, old) = (values(&buffer), values(&out));
        let (operation, reference) = cases.pick(&OPERATIONS);
        operation.apply(&[(&a).into(), (&b).into()], Output::NEW.out(&out)).unwrap();
        assert!(values(&out) == expected(&a, &b, &shape, reference), "{operation:?} of {a:?} and {b:?} to {out:?}");
        old.iter().enumerate().for_each(|(index, &value)| out.set_item(index as isize, value).unwrap());
        assert!(values(&buffer) == before, "{out:?} was overrun");
    }
}

#[test]
fn operands_that_are_all_transposed_fill_just_their_out() {
    let mut cases = Cases::new(41);
    let shapes = [[1, 131, 203], [1, 3, 9001], [1, 9001, 5], [1, 256, 256], [3, 37, 301], [900, 5, 7], [2, 1100, 17]];
    for ([stack, rows, cols], dtype) in shapes
        .into_iter()
        .flat_map(|shape| [DType::UInt8, DType::Int16, DType::Float32, DType::Float64].map(|d| (shape, d)))
    {
        let shape = [stack, cols, rows];
        let [a, b] =
            [(); 2].map(|()| cases.array(&[stack, rows, cols], dtype).copy().unwrap().transpose(&[0, 2, 1]).unwrap());
        let b = [b.clone(), b, cases.array(&[rows], dtype)][cases.below(3)].clone();
        let (operation, reference) = cases.pick(&OPERATIONS);
        let result = operation.apply(&[(&a).into(), (&b).into()], Output::NEW).unwrap();
        assert!(values(&result) == expected(&a, &b, &shape, reference), "{operation:?} of {a:?} and {b:?}");

        let frame = NDArray::full(&[stack, cols, rows + 1], 1, result.dtype(), Order::C).unwrap();
        operation.apply(&[(&a).into(), (&b).into()], Output::NEW.out(&sliced(&frame, "..., 1:"))).unwrap();
        assert!(values(&sliced(&frame, "..., 1:")) == values(&result), "{operation:?} of {a:?} and {b:?}");
        assert!(values(&sliced(&frame, "..., 0")).iter().all(|&value| value == 1.0), "{frame:?} was overrun");
    }
}

#[test]
fn operands_that_overlap_the_out_act_as_if_copied_first() {
    let mut cases = Cases::new(3);
    for _ in 0..200 {
        let (shape, dtype) = (cases.shape(1200), cases.pick(&DType::ALL[1..]));
        let shapes = [shape.clone(), cases.within(&shape), shape.clone()];
        let layouts = shapes.each_ref().map(|shape| cases.layout(shape));
        let buffer = cases.buffer(layouts.iter().map(|layout| layout.2).max().unwrap(), dtype);
        let [a, b, out] = [0, 1, 2].map(|n| buffer.as_strided(&shapes[n], &layouts[n].0, layouts[n].1).unwrap());
        let a = if cases.one_in(3) { out.clone() } else { a };
        let wanted = expected(&a, &b, &shape, |a, b| a + b);
        Elementwise::Add.apply(&[(&a).into(), (&b).into()], Output::NEW.out(&out)).unwrap();
        assert!(values(&out) == wanted, "{a:?} and {b:?} to {out:?}");
    }
}

#[test]
fn a_fused_chain_has_the_bits_of_the_separate_calls() {
    use Elementwise::{Add, Divide, Exp, Greater, Maximum, Multiply, Relu, Sqrt, Square, Tanh};
    let mut cases = Cases::new(4);
    for _ in 0..100 {
        let (shape, mut fusion) = (cases.shape(6000), Fusion::new());
        let mut steps = Vec::new();
        for _ in 0..3 {
            let (own, dtype) = (cases.within(&shape), cases.pick(DType::ALL));
            let array = cases.array(&own, dtype);
            steps.push((fusion.input(&array), array));
        }
        for _ in 0..=cases.below(8) {
            let operation = cases.pick(&[Add, Multiply, Divide, Maximum, Greater, Relu, Sqrt, Square, Exp, Tanh]);
            let places = &[steps.len() - 1, cases.below(steps.len())][..operation.arity()];
            let (traced, arrays): (Vec<_>, Vec<_>) =
                places.iter().map(|&at| (steps[at].0, (&steps[at].1).into())).unzip();
            steps.push((
                fusion.apply(operation, &traced, None).unwrap(),
                operation.apply(&arrays, Output::NEW).unwrap(),
            ));
        }
        let (traced, separate) = steps.last().unwrap();
        let fused = fusion.run(*traced, None).unwrap();
        let bits = |array: &NDArray| array.nan_to_num(-7, 8, 9).unwrap().tobytes(Order::C).unwrap();
        assert!(fused.dtype() == separate.dtype() && bits(&fused) == bits(separate), "{fused:?}");
    }
}

#[test]
fn views_that_start_together_are_one_operand_only_if_they_are_alike() {
    let square = Cases::new(47).array(&[60, 120], DType::Int32);
    let view = |strides: &[isize], dtype| square.as_strided(&[60, 60], strides, 0).unwrap().view(dtype).unwrap();
    let a = view(&[120, 2], DType::Int32);
    for b in [a.clone(), view(&[2, 120], DType::Int32), view(&[120, 2], DType::UInt32)] {
        let wanted = a.copy().unwrap().subtract(b.copy().unwrap()).unwrap();
        assert_eq!(values(&a.subtract(&b).unwrap()), values(&wanted), "{b:?}");
    }
}

#[test]
fn steps_that_run_as_one_keep_their_bits_and_their_first_result() {
    use Elementwise::{Add, Multiply, Square, Subtract};
    let mut cases = Cases::new(46);
    for dtype in [DType::Float16, DType::Float32, DType::Float64, DType::Int16] {
        let [a, b] = [1.37, 0.61]
            .map(|scale| cases.array(&[9, 37], DType::Float64).multiply(scale).unwrap().astype(dtype).unwrap());
        let mut fusion = Fusion::new();
        let inputs = [fusion.input(&a), fusion.input(&b)];
        let [product, gap] = [Multiply, Subtract].map(|step| fusion.apply(step, &inputs, None).unwrap());
        let square = fusion.apply(Square, &[gap], None).unwrap();
        let total = [product, gap, product]
            .into_iter()
            .fold(square, |sum, term| fusion.apply(Add, &[sum, term], None).unwrap());
        let (product, gap) = (a.multiply(&b).unwrap(), a.subtract(&b).unwrap());
        let wanted =
            [&product, &gap, &product].into_iter().fold(gap.square().unwrap(), |sum, term| sum.add(term).unwrap());
        assert_eq!(values(&fusion.run(total, None).unwrap()), values(&wanted), "{dtype}");
    }
}

#[test]
fn a_refused_call_writes_nothing() {
    let out = NDArray::from_slice(&[1_i32, 2, 3, 4], &[2, 2]).unwrap();
    let too_long = NDArray::from_slice(&[1_i32, 2, 3], &[3]).unwrap();
    assert_eq!(
        out.addi(&too_long).unwrap_err().to_string(),
        "add: shapes [2, 2] and [3] do not broadcast (axis -1: 2 vs 3)"
    );
    assert!(out.addi(0.5).is_err() && out.addi(1_i64 << 40).is_err() && out.divi(2).is_err());
    assert!(out.slice(&[Slice::Index(0)]).unwrap().broadcast_to(&[2, 2]).unwrap().addi(1).is_err());
    assert_eq!(out.to_vec::<i32>().unwrap(), [1, 2, 3, 4]);
}
