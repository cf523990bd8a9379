//! Stores a program's value for a small array, of any layout, as one tile on the stack and with no plan.

use std::mem::MaybeUninit;

use super::map::is_same_walk;
use super::program::{Node, Program, Value};
use crate::array::NDArray;
use crate::kernels::kernel::{MAX_ARITY, Rows};
use crate::kernels::strided::{self, Extent};
use crate::layout::{MAX_RANK, Order};
use crate::parallel;
use crate::simd::u8x16;

/// The most bytes in the output, and in all the blocks that lead to it. A plan keeps more in the first-level cache.
///
/// It is little in a debug build, so that the small arrays of tests reach the planner too.
const ROOM: usize = if cfg!(debug_assertions) { 1024 } else { 48 * 1024 };
const MOST_NODES: usize = 32;

/// One end of a copy: an array that broadcasts to its shape, or else a contiguous block.
type End<'a> = (*mut u8, Option<&'a NDArray>);

/// Does what [`super::map`] does, or nothing and returns false. The output is not empty.
#[inline(never)]
pub(super) fn map_small(program: &Program, value: Value, output: &NDArray) -> bool {
    let (nodes, shape, len) = (&program.nodes[..=value.node], output.shape(), output.size());
    // Blocks are in C order, whereas a plan follows the output through memory.
    let most_bytes = if output.order() == Order::C { ROOM } else { ROOM / 8 };
    if output.nbytes() > most_bytes as u64
        || nodes.len() > MOST_NODES
        || output.strides().iter().any(|&stride| stride < 0)
    {
        return false;
    }
    let (target, size) = ((output.origin(), Some(output)), output.itemsize());
    let mut uses = [Use::default(); MOST_NODES];
    let (mut bytes, mut cost) = (0, 0);
    uses[value.node].size = size as u8;
    for (index, node) in nodes.iter().enumerate().rev() {
        let needs_block = match node {
            _ if uses[index].size == 0 => false,
            Node::Constant(_) if index == value.node => return false,
            Node::Constant(_) => false,
            Node::Input(input) => {
                assert!(input.layout().broadcasts_to(shape));
                let is_apart = !input.may_overlap(output);
                if index == value.node && is_apart {
                    // SAFETY: the two are arrays of one width, and do not overlap.
                    unsafe { copy(shape, size, [target, (input.origin(), Some(input))]) };
                    return true;
                }
                let is_run = input.size() == 1 || input.size() == len && input.is_c_contiguous();
                index == value.node || !(is_run && (is_apart || is_same_walk(input, output)))
            }
            Node::Step(kernel, operands) => {
                operands.iter().for_each(|operand| uses[operand.node].size = operand.dtype.itemsize() as u8);
                cost += kernel.cost();
                index < value.node || !output.is_c_contiguous()
            }
        };
        if needs_block {
            uses[index].block = Some(bytes as u16);
            bytes += (len * usize::from(uses[index].size)).next_multiple_of(16);
            if bytes > ROOM {
                return false;
            }
        }
    }
    if parallel::threads_for((len * cost) as u64) > 1 {
        return false;
    }

    let mut room = MaybeUninit::<[u8x16; ROOM / 16]>::uninit();
    let room = room.as_mut_ptr().cast::<u8>();
    let block_of = |index: usize| uses[index].block.map(|start| room.wrapping_add(start.into()));
    let rows_of = |index: usize| match (&nodes[index], block_of(index)) {
        (_, Some(block)) => Rows::new(block, 0),
        (Node::Constant(bits), _) => Rows::repeated(std::ptr::from_ref(bits).cast(), 0),
        (Node::Input(input), _) => Rows { repeated: input.size() == 1, ..Rows::new(input.origin(), 0) },
        (Node::Step(..), _) => Rows::new(output.origin(), 0),
    };
    // SAFETY: each block has room for `len` elements, `Program::step` checked the widths, and only the last node is
    // written to the output, after every input that overlaps it otherwise than element by element has been copied.
    unsafe {
        for (index, node) in nodes.iter().enumerate() {
            match (node, block_of(index), usize::from(uses[index].size)) {
                (Node::Input(input), Some(block), size) => {
                    copy(shape, size, [(block, None), (input.origin(), Some(input))]);
                }
                (Node::Step(kernel, operands), _, 1..) => {
                    let mut inputs = [Rows::NONE; MAX_ARITY];
                    inputs.iter_mut().zip(operands).for_each(|(input, operand)| *input = rows_of(operand.node));
                    kernel.run(&inputs[..operands.len()], rows_of(index), 1, len);
                }
                _ => {}
            }
        }
        if let Some(block) = block_of(value.node) {
            copy(shape, size, [target, (block, None)]);
        }
    }
    true
}

/// What a node takes.
#[derive(Clone, Copy, Default)]
struct Use {
    /// The bytes in an element, or 0 if the value does not depend on it.
    size: u8,
    /// Where its block starts in the room.
    block: Option<u16>,
}

/// Copies the elements of `shape`, of `size` bytes, to the first of the `ends` from the second.
///
/// # Safety
/// As for [`strided::copy`].
#[inline(never)]
unsafe fn copy(shape: &[usize], size: usize, ends: [End<'_>; 2]) {
    let mut list = [MaybeUninit::<Extent>::uninit(); MAX_RANK];
    let (mut first, mut within) = (MAX_RANK, 1);
    for (axis, &len) in shape.iter().enumerate().rev().filter(|(_, len)| **len > 1) {
        let stride = |(_, array): End<'_>| {
            size as isize * array.map_or(within as isize, |array| array.layout().broadcast_stride(axis, shape.len()))
        };
        first -= 1;
        list[first].write(Extent { len, target: stride(ends[0]), source: stride(ends[1]) });
        within *= len;
    }
    // SAFETY: the caller's, and these extents were just written.
    unsafe { strided::copy(size, ends[0].0, ends[1].0, list[first..].assume_init_mut()) }
}
