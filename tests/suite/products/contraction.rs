use ndlane::{DType, ErrorKind, NDArray, Operand, Order};

use super::{Source, counting, values};
use crate::testing::test;

fn einsum(spec: &str, operands: &[&NDArray]) -> ndlane::Result<NDArray> {
    NDArray::einsum(spec, &operands.iter().map(|&array| Operand::from(array)).collect::<Vec<_>>())
}

/// Visits every combination of five labels, and adds each product to its element of the result.
fn plain_einsum(extents: [usize; 5], operands: &[(Vec<usize>, NDArray)], output: &[usize]) -> Vec<f64> {
    let tables: Vec<_> = operands.iter().map(|(_, array)| values(array)).collect();
    let mut result = vec![0.0; output.iter().map(|&label| extents[label]).product()];
    for mut combination in 0..extents.iter().product() {
        let at = extents.map(|extent| (combination % extent, combination /= extent).0);
        let place = |labels: &[usize]| labels.iter().fold(0, |place, &label| place * extents[label] + at[label]);
        let factors = operands.iter().zip(&tables).map(|((labels, _), table)| table[place(labels)]);
        result[place(output)] += factors.product::<f64>();
    }
    result
}

#[test]
fn einsum_matches_a_plain_loop_over_generated_subscripts() {
    let mut source = Source::new(1);
    let letters = |labels: &[usize]| labels.iter().map(|&label| char::from(b"abcXY"[label])).collect::<String>();
    for round in 0..400 {
        let mut extents = [(); 5].map(|()| 1 + source.below(3));
        let operand = |_| {
            let labels: Vec<usize> = (0..source.below(5)).map(|_| source.below(5)).collect();
            let shape: Vec<usize> = labels.iter().map(|&label| extents[label]).collect();
            let array = source.whole(&shape, [DType::Float64, DType::Int32][round % 2]);
            (labels, source.relaid(&array))
        };
        let operands: Vec<_> = (0..=round / 100).map(operand).collect();
        let mut output = Vec::new();
        for (label, extent) in extents.iter_mut().enumerate() {
            if !operands.iter().any(|(labels, _)| labels.contains(&label)) {
                *extent = 1;
            } else if source.below(3) > 0 {
                output.insert(source.below(output.len() + 1), label);
            }
        }
        let inputs: Vec<_> = operands.iter().map(|(labels, _)| letters(labels)).collect();
        let spec = format!("{}->{}", inputs.join(","), letters(&output));
        let result = einsum(&spec, &operands.iter().map(|(_, array)| array).collect::<Vec<_>>()).unwrap();
        assert!(result.is_c_contiguous() && result.shape().iter().eq(output.iter().map(|&label| &extents[label])));
        assert_eq!(values(&result), plain_einsum(extents, &operands, &output), "{spec}");
    }
}

#[test]
fn free_axes_may_lie_on_both_sides_of_a_summed_one() {
    let (mut source, extents) = (Source::new(2), [2, 3, 5, 13, 4]);
    let letters = |labels: &[usize]| labels.iter().map(|&label| char::from(b"bchwo"[label])).collect::<String>();
    let (images, weights) = (vec![0, 1, 2, 3], vec![4, 1]);
    for output in [[0, 4, 2, 3], [0, 2, 3, 4], [4, 0, 2, 3], [2, 3, 4, 0]] {
        for labels in [[&images, &weights], [&weights, &images]] {
            for is_relaid in [false, true] {
                let operands = labels.map(|labels| {
                    let array =
                        source.whole(&labels.iter().map(|&label| extents[label]).collect::<Vec<_>>(), DType::Float32);
                    (labels.clone(), if is_relaid { source.relaid(&array) } else { array })
                });
                let spec = format!("{},{}->{}", letters(labels[0]), letters(labels[1]), letters(&output));
                let result = einsum(&spec, &[&operands[0].1, &operands[1].1]).unwrap();
                assert_eq!(values(&result), plain_einsum(extents, &operands, &output), "{spec}");
            }
        }
    }
}

#[test]
fn an_implicit_output_has_the_broadcast_axes_and_then_the_single_letters_in_order() {
    assert_eq!(einsum("ba", &[&counting(&[2, 3])]).unwrap().shape(), [3, 2]);
    assert_eq!(einsum("aB...", &[&counting(&[2, 3, 4, 5])]).unwrap().shape(), [4, 5, 3, 2]);
    assert_eq!(values(&einsum("ii", &[&counting(&[3, 3])]).unwrap()), [12.0]);
}

#[test]
fn an_ellipsis_and_unit_axes_broadcast() {
    let (a, b) = (counting(&[2, 1, 3, 4]), counting(&[5, 4, 2]));
    let product = einsum("...ij, ...jk -> ...ik", &[&a, &b]).unwrap();
    assert!(product.array_equal(a.matmul(&b).unwrap(), false).unwrap());
    assert_eq!(values(&einsum("i,i", &[&(counting(&[1]) + 2.0), &counting(&[4])]).unwrap()), [12.0]);
}

#[test]
fn einsum_keeps_the_dtype_and_makes_a_new_array() {
    let bytes = NDArray::full(&[3], 100, DType::Int8, Order::C).unwrap();
    assert_eq!(einsum("i->", &[&bytes]).unwrap().to_vec::<i64>().unwrap(), [44]);
    assert!(!einsum("i", &[&bytes]).unwrap().shares_memory(&bytes).unwrap());
    let truths = NDArray::full(&[2, 2], 16, DType::UInt8, Order::C).unwrap().view(DType::Bool).unwrap();
    let any = einsum("ij,ij->i", &[&truths, &truths]).unwrap();
    assert_eq!((any.dtype(), values(&any)), (DType::Bool, vec![1.0, 1.0]));
}

#[test]
fn a_chain_avoids_a_product_that_would_not_fit() {
    let long = NDArray::ones(&[50_000], DType::Float32, Order::C).unwrap();
    assert_eq!(values(&einsum("i,j,i,j", &[&long; 4]).unwrap()), [50_000.0_f32 * 50_000.0].map(f64::from));
}

#[test]
fn a_sum_over_nothing_is_zero() {
    assert_eq!(values(&einsum("ij,jk", &[&counting(&[2, 0]), &counting(&[0, 1])]).unwrap()), [0.0, 0.0]);
}

#[test]
fn bad_subscripts_are_refused() {
    let a = counting(&[2, 3]);
    for spec in ["ij,jk", "i1", "i..j", "...i...", "ij->k", "ij->ii", "...->", "ij->i->j", "ij-", "ié"] {
        assert_eq!(einsum(spec, &[&a]).unwrap_err().kind(), ErrorKind::Argument, "{spec}");
    }
    for spec in ["i", "ijk...", "ii"] {
        assert_eq!(einsum(spec, &[&a]).unwrap_err().kind(), ErrorKind::Shape, "{spec}");
    }
    let error = einsum("ij,jk", &[&a, &a]).unwrap_err();
    assert_eq!(error.to_string(), "einsum: 'j' has size 2 in operand 1, of shape [2, 3], but 3 before");
}

#[test]
fn dot_and_tensordot_sum_over_the_axes_that_einsum_would() {
    let (a, b) = (counting(&[2, 3, 4]), counting(&[3, 4, 2]));
    let agrees =
        |result: ndlane::Result<NDArray>, spec| result.unwrap().array_equal(einsum(spec, &[&a, &b]).unwrap(), false);
    assert!(agrees(a.dot(&b), "abk,ckd->abcd").unwrap());
    assert!(agrees(a.tensordot(&b, &[-1, 0], &[1, 2]), "jak,bkj->ab").unwrap());
    assert!(agrees(a.tensordot(&b, &[], &[]), "abc,def").unwrap());
    assert_eq!(values(&counting(&[3]).dot(2.0).unwrap()), [0.0, 2.0, 4.0]);
    assert_eq!(a.tensordot(&b, &[0], &[0]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(a.dot(&a).unwrap_err().operation(), "dot");
}

#[test]
fn outer_flattens_its_operands() {
    let product = counting(&[2, 2]).t().unwrap().outer(counting(&[2]) + 1.0).unwrap();
    assert_eq!((product.shape(), values(&product)), (&[4, 2][..], vec![0.0, 0.0, 2.0, 4.0, 1.0, 2.0, 3.0, 6.0]));
}

#[test]
fn trace_sums_a_diagonal() {
    assert_eq!(values(&counting(&[3, 3]).trace(1, 0, 1).unwrap()), [6.0]);
    assert_eq!(values(&counting(&[2, 2, 2]).trace(0, -2, -1).unwrap()), [3.0, 11.0]);
}
