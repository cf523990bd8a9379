//! Element-wise operations, reductions, and chains of them.

use smallvec::SmallVec;

use super::{calls, elementwise_of, reduction_of};
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::error::{Result, ensure};
use crate::layout::{Axes, Dims};
use crate::ops::{ChannelFormat, Elementwise, Fusion, Operand, Output, Reduce, Reduction, Traced};
use crate::wasm::argument::{Argument, arguments};
use crate::wasm::frame::Frame;
use crate::wasm::reader::Reader;

/// Arguments: `out`, `dtype`, and the operands.
pub(super) fn elementwise(operation: Elementwise, frame: &mut Frame) -> Result<()> {
    let mut reader = frame.arguments();
    let (out, dtype): (Option<NDArray>, _) = (reader.argument("out")?, reader.argument("dtype")?);
    let mut operands = [Operand::NONE; 5];
    let operands = &mut operands[..operation.arity()];
    for operand in operands.iter_mut() {
        if let Some(given) = reader.argument("each operand")? {
            *operand = given;
            operand.aim_at(out.as_ref());
        }
    }
    frame.reply(operation.apply(operands, Output { dtype, out: out.as_ref() })?)
}

/// Arguments: `out`, the array, and those of [`reduce_options`].
pub(super) fn reduction(reduction: Reduction, frame: &mut Frame) -> Result<()> {
    let mut reader = frame.arguments();
    let (out, array): (Option<NDArray>, NDArray) = (reader.argument("out")?, reader.argument("the array")?);
    let options = reduce_options(&mut reader, out.as_ref())?;
    frame.reply(reduction.apply(&array, &options)?)
}

fn reduce_options<'a>(reader: &mut Reader<'_>, out: Option<&'a NDArray>) -> Result<Reduce<'a>> {
    let axes: Axes = reader.argument("axis")?;
    let (keepdims, dtype): (Option<bool>, _) = (reader.argument("keepdims")?, reader.argument("dtype")?);
    let (ddof, ord): (Option<f64>, Option<f64>) = (reader.argument("ddof")?, reader.argument("ord")?);
    let (ddof, ord) = (ddof.unwrap_or(Reduce::ALL.ddof), ord.unwrap_or(Reduce::ALL.ord));
    Ok(Reduce { axes, keepdims: keepdims.unwrap_or(false), dtype, out, ddof, ord })
}

/// One value of a traced function. A step is a list: its call's number or none for a cast, a dtype, and earlier values.
enum Node {
    Operand(Operand),
    Step(Option<Elementwise>, Option<DType>, Dims<isize>),
}

arguments! {
    Elementwise => |reader| Ok(elementwise_of(usize::read(reader)? as u32));
    Reduction => |reader| Ok(reduction_of(usize::read(reader)? as u32));
    ChannelFormat => |reader| reader.word(&[("NHWC", ChannelFormat::Nhwc), ("NCHW", ChannelFormat::Nchw)]);
    Node => |reader| Ok(match reader.list() {
        Some(_) => Node::Step(Argument::read(reader)?, Argument::read(reader)?, Argument::read(reader)?),
        None => Node::Operand(Option::read(reader)?.unwrap_or(Operand::NONE)),
    });
}

/// Records `nodes`, and gives the last. `out` is that of the last step.
fn trace(mut nodes: Vec<Node>, out: Option<&NDArray>) -> Result<(Fusion, Traced)> {
    ensure!(nodes.len() <= Fusion::MAX_TERMS, Argument, "has more than {} operands and steps", Fusion::MAX_TERMS);
    if let Some((Node::Step(Some(_), _, places), earlier)) = nodes.split_last_mut() {
        for &place in places.iter() {
            if let Node::Operand(operand) = &mut earlier[place as usize] {
                operand.aim_at(out);
            }
        }
    }
    let (mut fusion, mut traced) = (Fusion::new(), try_with_capacity::<Traced>(nodes.len())?);
    for node in nodes {
        traced.push(match node {
            Node::Operand(operand) => fusion.input(operand),
            Node::Step(operation, dtype, places) => {
                let operands: SmallVec<[Traced; 5]> = places.iter().map(|&place| traced[place as usize]).collect();
                match operation {
                    Some(operation) => fusion.apply(operation, &operands, dtype)?,
                    None => fusion.astype(operands[0], dtype.map_or_else(|| fusion.dtype(operands[0]), Ok)?)?,
                }
            }
        });
    }
    Ok((fusion, traced[traced.len() - 1]))
}

/// Arguments: `out`, the nodes, the reduction, and those of [`reduce_options`].
fn fuse_and_reduce(frame: &mut Frame) -> Result<()> {
    let mut reader = frame.arguments();
    let out: Option<NDArray> = reader.argument("out")?;
    let (nodes, reduction) = (reader.argument("steps")?, reader.argument("reduction")?);
    let options = reduce_options(&mut reader, out.as_ref())?;
    let (mut fusion, last) = trace(nodes, None)?;
    frame.reply(fusion.fold(last, reduction, &options)?)
}

pub(super) const REDUCING_FUSION: super::Call = ("fuseAndReduce", fuse_and_reduce);

calls! {
    "fuse" => |out: Option<NDArray>, steps: Vec<Node>| {
        trace(steps, out.as_ref()).and_then(|(mut fusion, last)| fusion.compute(last, out.as_ref()))
    };
    "describeTraced" => |steps: Vec<Node>| {
        trace(steps, None).and_then(|(fusion, last)| Ok((Dims::from_slice(fusion.shape(last)?), fusion.dtype(last)?)))
    };
    "checkDType" => |dtype: DType| Ok(dtype);
    "allclose" => |a: Operand, b: Operand, rtol: Option<f64>, atol: Option<f64>, equal_nan: Option<bool>| {
        NDArray::allclose_operands([a, b], [rtol, atol], equal_nan.unwrap_or(false))
    };
    "arrayEqual" => |a: Operand, b: Operand, equal_nan: Option<bool>| {
        NDArray::array_equal_operands([a, b], equal_nan.unwrap_or(false))
    };
    "biasAdd" => |out: Option<NDArray>, x: NDArray, bias: Operand, format: Option<ChannelFormat>| {
        x.bias_add(bias, format.unwrap_or_default(), out.as_ref())
    };
    "biasAddGrad" => |grad: NDArray, format: Option<ChannelFormat>| grad.bias_add_grad(format.unwrap_or_default());
}
