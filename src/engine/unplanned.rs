//! Runs one kernel or fold straight over plain operands, for which planning would cost much beside the work.

use std::array::from_fn;
use std::mem::MaybeUninit;

use super::map::{fair_tile, is_same_walk, map_in_tiles};
use super::program::{Node, Program, Value};
use super::schedule::{LONG_ROW, UNSTAGED_TILE};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::elementwise::logic;
use crate::kernels::fold::{Ending, Fold, Patch};
use crate::kernels::kernel::{CHUNK, Kernel, MAX_ARITY, Rows, SHORT_ROWS};
use crate::kernels::strided::copy_bytes;
use crate::layout::AxisSet;
use crate::parallel;
use crate::simd::u8x16;
use crate::sweep::Sweep;

/// Above this many elements, planning costs nothing beside the work.
pub(crate) const MAX_UNPLANNED: usize = 1 << 19;
/// Above this many, a plan for a copy repays itself with loops that suit it better.
const SMALL: usize = 4096;
/// Up to this many rows, a kernel call for each costs less than a plan.
const FEW_ROWS: usize = 16;
/// The same for a kernel that loops over short rows itself.
const FEW_SHORT_ROWS: usize = 2048;
const PARTIAL_BYTES: usize = 4096;
/// The room for what the passes of a fold leave.
const PASS_BYTES: usize = 32 * 1024;

/// An operand of [`map_run`].
#[derive(Clone, Copy)]
pub(crate) enum RunOperand<'a> {
    Array(&'a NDArray),
    Constant(u64, DType),
}

/// How a contiguous `array` reads as rows of the larger `output`, and their length: as one row for all, or as a column.
fn stretched(array: &NDArray, output: &NDArray) -> Option<(Rows, usize)> {
    let (own, shape, is_long) = (array.shape(), output.shape(), |&extent: &usize| extent != 1);
    let surplus = shape.len().checked_sub(own.len()).filter(|_| output.size() > 0)?;
    let (Some(first), Some(last)) = (own.iter().position(is_long), own.iter().rposition(is_long)) else {
        return Some((Rows::repeated(array.origin(), 0), output.size()));
    };
    if own[first..].iter().eq(&shape[surplus + first..]) {
        return Some((Rows::new(array.origin(), 0), array.size()));
    }
    let is_column = surplus == 0 && own[..=last].iter().eq(&shape[..=last]);
    is_column.then(|| (Rows::repeated(array.origin(), array.itemsize() as isize), output.size() / array.size()))
}

/// Takes operands that are each one run: like the output, like its rows, a value for each row, or one value.
///
/// Returns false, having done nothing, where they are otherwise or the rows are too short.
#[inline]
fn map_run(kernel: Kernel, operands: &[RunOperand<'_>], output: &NDArray) -> bool {
    let size = output.size();
    let (mut inputs, mut sizes, mut whole_sizes, mut cols) =
        ([Rows::NONE; MAX_ARITY], [0; MAX_ARITY], [0; MAX_ARITY], size);
    for (index, operand) in operands.iter().enumerate() {
        (inputs[index], sizes[index]) = match operand {
            RunOperand::Constant(bits, dtype) => (Rows::repeated(std::ptr::from_ref(bits).cast(), 0), dtype.itemsize()),
            RunOperand::Array(array) if !array.is_c_contiguous() => return false,
            RunOperand::Array(array) if array.may_overlap(output) && !is_same_walk(array, output) => return false,
            RunOperand::Array(array) if array.size() == size => {
                if !array.layout().broadcasts_to(output.shape()) {
                    return false;
                }
                whole_sizes[index] = array.itemsize();
                (Rows::new(array.origin(), 0), array.itemsize())
            }
            RunOperand::Array(array) => {
                let Some((rows, len)) = stretched(array, output) else { return false };
                if len < size && ![size, len].contains(&std::mem::replace(&mut cols, len)) {
                    return false;
                }
                (rows, array.itemsize())
            }
        };
    }
    let rows = if cols < size { size / cols } else { 1 };
    let are_few = rows <= FEW_ROWS || rows <= FEW_SHORT_ROWS && kernel.takes_short_rows() && cols >= SHORT_ROWS.start;
    let applies = (are_few || cols >= LONG_ROW) && output.is_writable() && output.is_c_contiguous();
    if applies {
        assert!(kernel.takes(sizes, output.itemsize()));
        inputs.iter_mut().zip(whole_sizes).for_each(|(input, size)| input.stride += (cols * size) as isize);
        let output = Rows::new(output.origin(), (cols * output.itemsize()) as isize);
        // SAFETY: the operands have the kernel's widths and these rows, and one that overlaps the output is it.
        unsafe {
            match parallel::threads_for(size as u64 * kernel.cost() as u64) {
                1 => kernel.run(&inputs[..operands.len()], output, rows, cols),
                threads => Run { kernel, inputs, arity: operands.len(), output, rows, cols }.share(threads),
            }
        }
    }
    applies
}

/// Writes what `kernel` gives to `output`, and says whether it has: not if an operand does not broadcast to that.
#[inline]
pub(crate) fn map_kernel(kernel: Kernel, operands: &[RunOperand<'_>], output: &NDArray) -> Result<bool> {
    if map_run(kernel, operands, output) {
        return Ok(true);
    }
    let mut program = Program::default();
    let mut values = [Value { node: 0, dtype: output.dtype() }; MAX_ARITY];
    for (value, operand) in values.iter_mut().zip(operands) {
        *value = match *operand {
            RunOperand::Array(array) if !array.layout().broadcasts_to(output.shape()) => return Ok(false),
            RunOperand::Array(array) => program.input(array.clone()),
            RunOperand::Constant(bits, dtype) => program.add(Node::Constant(bits), dtype),
        };
    }
    let value = program.step(kernel, &values[..operands.len()], output.dtype());
    map_in_tiles(&mut program, value, output).map(|()| true)
}

/// A call of a kernel, all in one place: each cache line that another thread needs costs it a trip between cores.
struct Run {
    kernel: Kernel,
    inputs: [Rows; MAX_ARITY],
    arity: usize,
    output: Rows,
    rows: usize,
    cols: usize,
}

// SAFETY: threads only read through a run, but for the output, of which each tile has its own elements.
unsafe impl Sync for Run {}

impl Run {
    /// Cuts the call into tiles, which are some whole rows or a part of one.
    ///
    /// # Safety
    /// As for [`Kernel::run`].
    #[inline(never)]
    unsafe fn share(self, threads: usize) {
        let limit = fair_tile(self.rows * self.cols / threads, self.kernel.cost()).max(CHUNK);
        let part_of = |len: usize, limit: usize| len.div_ceil(parallel::even_count(len.div_ceil(limit.max(1))));
        let (height, width) =
            (part_of(self.rows, limit / self.cols), part_of(self.cols, limit).next_multiple_of(CHUNK));
        let across = self.cols.div_ceil(width);
        let tiles = self.rows.div_ceil(height) * across;
        let sweep = Sweep::new(tiles, threads, (self.rows * self.cols) as u64 * u64::from(self.kernel.sizes().1));
        // SAFETY: the caller's, as the tiles cover the rows once.
        parallel::for_each_store(tiles, threads, move |claimed| unsafe {
            let tile = sweep.task(claimed);
            self.compute(tile / across * height, tile % across * width, height, width);
        });
    }

    /// Computes the tile that starts at `row` and `col`, as far as there are elements.
    unsafe fn compute(&self, row: usize, col: usize, height: usize, width: usize) {
        let (input_sizes, output_size) = self.kernel.sizes();
        let moved = |rows: Rows, size: u8| rows.from(row, col, size.into());
        let inputs: [Rows; MAX_ARITY] = from_fn(|index| moved(self.inputs[index], input_sizes[index]));
        let (rows, cols) = (height.min(self.rows - row), width.min(self.cols - col));
        // SAFETY: the caller's.
        unsafe { self.kernel.run(&inputs[..self.arity], moved(self.output, output_size), rows, cols) };
    }
}

/// Stores `value` by [`map_run`], if the output is small and the value is an input, a constant, or one step from those.
pub(super) fn map_step(program: &Program, value: Value, output: &NDArray) -> bool {
    let zero = RunOperand::Constant(0, value.dtype);
    let (kernel, values, arity) = match &program.nodes[value.node] {
        Node::Step(kernel, operands) if output.size() <= MAX_UNPLANNED => {
            (*kernel, operands.as_slice(), operands.len())
        }
        _ if output.size() > SMALL => return false,
        _ => (logic::bitwise_or(value.dtype), std::slice::from_ref(&value), 2),
    };
    let mut operands = [zero; MAX_ARITY];
    for (operand, value) in operands.iter_mut().zip(values) {
        *operand = match &program.nodes[value.node] {
            Node::Input(array) => RunOperand::Array(array),
            &Node::Constant(bits) => RunOperand::Constant(bits, value.dtype),
            Node::Step(..) => return false,
        };
    }
    map_run(kernel, &operands[..arity], output)
}

/// Folds `value` over `axes` into `result`, if it is a small run of `shape` and they are its first or its last axes.
///
/// It takes only what a plan would fold as one patch too, so the bits are the same.
pub(super) fn fold_run(
    program: &Program,
    value: Value,
    shape: &[usize],
    axes: AxisSet,
    fold: &dyn Fold,
    ending: &Ending,
    result: &NDArray,
) -> bool {
    let Node::Input(array) = &program.nodes[value.node] else { return false };
    let (results, mut partials) = (result.size(), MaybeUninit::<[u8x16; PARTIAL_BYTES / 16]>::uninit());
    let is_small = array.size() <= UNSTAGED_TILE && results * fold.partial_size() <= PARTIAL_BYTES;
    if !is_small || !array.shape().iter().eq(shape) || !array.is_c_contiguous() {
        return false;
    }
    let (count, is_long) = (array.size() / results, |axis: &usize| shape[*axis] > 1);
    let are_last = |last: bool| (0..shape.len()).filter(is_long).is_sorted_by_key(|axis| axes.contains(axis) == last);
    let (along_rows, rows, cols) = if are_last(true) { (true, results, count) } else { (false, count, results) };
    let (row_bytes, mut passes) = (cols * array.itemsize(), MaybeUninit::<[u8x16; PASS_BYTES / 16]>::uninit());
    let applies = if along_rows {
        cols <= fold.most_cols() && (rows < CHUNK || cols >= fold.least_row_in_place())
    } else {
        are_last(false) && rows <= fold.most_rows(cols) && Patch::room_for_passes(rows, row_bytes) <= PASS_BYTES
    };
    if applies {
        assert!(fold.value_size() == array.itemsize() && result.itemsize() <= fold.partial_size());
        let (values, partials) = (Rows::new(array.origin(), row_bytes as isize), partials.as_mut_ptr().cast());
        // SAFETY: the array has these rows, there is room for the passes and the partial results, and `result` is new.
        unsafe {
            let (patch, fold) = Patch { values, rows, cols, along_rows }.shortened(fold, passes.as_mut_ptr().cast());
            if !fold.finish(result.origin(), partials, patch, ending) {
                patch.fold(fold, partials, 0);
                ending.apply(partials, results);
                copy_bytes(result.origin(), partials, results * result.itemsize());
            }
        }
    }
    applies
}
