//! Hands a kernel whole lines along an axis, a block of them at a time.
//!
//! The kernel sees adjacent lines of adjacent elements, in the dtype that it asks for. An operand that lies
//! otherwise is staged block by block.

use std::array::from_fn;
use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::plan::{self, Access, Plan, Side, Tile};
use crate::array::NDArray;
use crate::buffer::{Buffer, try_with_capacity};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::convert::Converter;
use crate::kernels::strided::{self, Extent};
use crate::layout::{MAX_RANK, Order};
use crate::parallel;
use crate::sweep::Sweep;

/// The elements in a block of short lines.
const BLOCK: usize = 4096;
/// The lines that a block should have: enough to fill a cache line where they are strided, or a kernel's lanes.
const FULL_BLOCK: usize = 16;
/// The most elements in a block of several strided lines.
const STRIDED_BLOCK: usize = 1 << 17;
/// The elements of each strided line that are moved in one sweep over a block.
const PIECE: usize = 64;
/// The most scratch areas of a kernel.
const AREAS: usize = 5;

/// What a kernel works on, as bytes that are aligned for its types.
pub(crate) struct Block<'a> {
    pub(crate) input: &'a [u8],
    pub(crate) outputs: [&'a mut [u8]; 2],
    pub(crate) scratch: [&'a mut [u8]; AREAS],
}

/// One operand.
struct Port {
    len: usize,
    itemsize: usize,
    /// The bytes between neighbours in a line.
    step: isize,
    /// The bytes in a line as the kernel sees it.
    line_bytes: u64,
    /// Whether a block can be used where it lies, but for a cast.
    is_dense: bool,
    converter: Converter,
}

/// The lines of one input and of up to two outputs, whose shapes agree but for the lines' axis.
pub(crate) struct Lines {
    plan: Plan,
    ports: SmallVec<[Port; 3]>,
    per_block: usize,
    /// Keeps the buffers that the plan points into.
    _arrays: SmallVec<[NDArray; 3]>,
}

/// A thread's place, and its memory: two areas for each port, then the kernel's.
struct Desk {
    tile: Tile,
    areas: [(*mut u8, usize); 6 + AREAS],
    _memory: Buffer,
}

// SAFETY: a desk is made and dropped by the caller, and in between one thread has it alone.
unsafe impl Send for Desk {}

impl Lines {
    /// Takes the input and then the outputs, none of them empty, each with the dtype that the kernel sees.
    ///
    /// The result is as if the input had been copied first.
    pub(crate) fn along(axis: usize, operands: &[(&NDArray, DType)]) -> Result<Self> {
        Self::in_blocks(axis, operands, 0)
    }

    /// The same, where a block of long lines may have up to so many `elements`.
    pub(crate) fn in_blocks(axis: usize, operands: &[(&NDArray, DType)], elements: usize) -> Result<Self> {
        let (input, outputs, shape) = (operands[0].0, &operands[1..], operands[0].0.shape());
        let others = || (0..shape.len()).filter(|&other| other != axis);
        let fits = |output: &NDArray| {
            output.ndim() == shape.len() && others().all(|other| output.shape()[other] == shape[other])
        };
        assert!(input.size() > 0 && outputs.len() <= 2);
        assert!(outputs.iter().all(|(output, _)| output.is_writable() && output.size() > 0 && fits(output)));
        let mut arrays: SmallVec<[NDArray; 3]> = operands.iter().map(|operand| operand.0.clone()).collect();
        let mut is_in_place = false;
        for (output, _) in outputs.iter().filter(|(output, _)| output.may_overlap(input)) {
            if output.layout() == input.layout() && output.itemsize() == input.itemsize() {
                is_in_place = true;
            } else {
                arrays[0] = input.copy_as(input.dtype(), Order::C)?;
            }
        }

        let listed: SmallVec<[&NDArray; 3]> = arrays.iter().collect();
        let mut origins: SmallVec<_> = arrays.iter().map(NDArray::origin).collect();
        let mut axes = plan::axes_of(shape, others(), &listed);
        drop(listed);
        plan::follow_memory(&mut axes, &mut origins, 0);
        plan::merge(&mut axes);
        let is_strided = |array: &NDArray| array.shape()[axis] > 1 && array.strides()[axis] != 1;
        let longest = arrays.iter().map(|array| array.shape()[axis]).fold(1, usize::max);
        let most = if arrays.iter().any(is_strided) { STRIDED_BLOCK } else { elements.max(2 * BLOCK) };
        let least = FULL_BLOCK.min(most / longest);
        let per_block = plan::cut(&mut axes, least.max(BLOCK / longest), usize::MAX);
        let plan = Plan { axes, split: 0, origins };

        let port = |(index, array): (usize, &NDArray)| {
            let (len, itemsize, seen) = (array.shape()[axis], array.itemsize(), operands[index].1);
            let has_dense_lines = matches!(plan.access(index, len.wrapping_mul(itemsize), 0), Access::Direct(_));
            Port {
                len,
                itemsize,
                step: array.strides()[axis].wrapping_mul(itemsize as isize),
                line_bytes: len as u64 * seen.itemsize() as u64,
                is_dense: has_dense_lines && !is_strided(array) && !(is_in_place && index == 0),
                converter: if index == 0 {
                    Converter::new(array.dtype(), seen)
                } else {
                    Converter::new(seen, array.dtype())
                },
            }
        };
        let ports = arrays.iter().enumerate().map(port).collect();
        Ok(Self { plan, ports, per_block, _arrays: arrays })
    }

    /// The most lines in a block.
    pub(crate) fn per_block(&self) -> usize {
        self.per_block
    }

    pub(crate) fn blocks(&self) -> usize {
        plan::tile_count(&self.plan.axes)
    }

    /// Has `kernel` fill the outputs of every block, with scratch areas of the given numbers of bytes.
    pub(crate) fn run(&self, threads: usize, scratch: &[u64], kernel: &(dyn Fn(Block<'_>) + Sync)) -> Result<()> {
        let mut sizes = [0; 6 + AREAS];
        for (sizes, port) in sizes.chunks_mut(2).zip(&self.ports) {
            let lines = self.per_block as u64;
            sizes[0] = if port.is_dense { 0 } else { lines * port.len as u64 * port.itemsize as u64 };
            sizes[1] = if port.converter.is_copy() { 0 } else { lines * port.line_bytes };
        }
        sizes[6..][..scratch.len()].copy_from_slice(scratch);
        let threads = threads.min(self.blocks());
        let mut desks = try_with_capacity(threads)?;
        for _ in 0..threads {
            let memory = Buffer::unwritten(sizes.iter().map(|size| size.next_multiple_of(64)).sum())?;
            let mut next = memory.start();
            let areas = sizes.map(|size| {
                let after = next.wrapping_add(size.next_multiple_of(64) as usize);
                (std::mem::replace(&mut next, after), size as usize)
            });
            desks.push(Desk { tile: Tile::first(&self.plan), areas, _memory: memory });
        }
        let (plan, ports) = (&self.plan, &self.ports[..]);
        let bytes = self.blocks() as u64 * self.per_block as u64 * ports[0].line_bytes;
        let sweep = Sweep::new(self.blocks(), threads, bytes);
        parallel::for_each_with(&mut desks, self.blocks(), |desk, claimed| {
            desk.tile.seek(plan, plan.col_axes(), sweep.task(claimed));
            // SAFETY: the areas have the sizes set above, and each block is claimed once. Outputs overlap
            // neither themselves nor an input that is read where it lies.
            unsafe { desk.work(plan, ports, kernel) };
        });
        Ok(())
    }
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Desk {
    unsafe fn work(&self, plan: &Plan, ports: &[Port], kernel: &dyn Fn(Block<'_>)) {
        use std::slice::{from_raw_parts, from_raw_parts_mut};
        let lines = self.tile.len(plan.col_axes());
        // A block's elements as they are stored, and as the kernel sees them.
        let stored = |index: usize| {
            let Port { len, itemsize, is_dense, .. } = ports[index];
            (if is_dense { self.tile.address(plan, index) } else { self.areas[2 * index].0 }, lines * len * itemsize)
        };
        let seen = |index: usize| match ports.get(index) {
            Some(port) if port.converter.is_copy() => stored(index),
            Some(port) => (self.areas[2 * index + 1].0, lines * port.line_bytes as usize),
            None => self.areas[2 * index],
        };
        let reading = |(start, len): (*mut u8, usize)| from_raw_parts(start, len);
        let writing = |(start, len): (*mut u8, usize)| from_raw_parts_mut(start, len);

        self.transfer(plan, 0, &ports[0]);
        if !ports[0].converter.is_copy() {
            ports[0].converter.run(reading(stored(0)), 0, writing(seen(0)));
        }
        let (outputs, scratch) =
            (from_fn(|index| writing(seen(index + 1))), from_fn(|area| writing(self.areas[6 + area])));
        kernel(Block { input: reading(seen(0)), outputs, scratch });
        for (index, port) in ports.iter().enumerate().skip(1) {
            if !port.converter.is_copy() {
                port.converter.run(reading(seen(index)), 0, writing(stored(index)));
            }
            self.transfer(plan, index, port);
        }
    }

    /// Gathers the block of a staged input, or scatters that of a staged output.
    unsafe fn transfer(&self, plan: &Plan, index: usize, port: &Port) {
        if port.is_dense {
            return;
        }
        let (size, mut list) = (port.itemsize as isize, [MaybeUninit::uninit(); MAX_RANK]);
        let sides = [Side::Block(port.len * port.itemsize), Side::Operand(index)];
        let outer = self.tile.extents(plan, plan.col_axes(), sides, &mut list);
        let piece = if port.step == size || outer.is_empty() { port.len } else { PIECE };
        let mut extents = [Extent::UNIT; MAX_RANK];
        let extents = &mut extents[..outer.len() + usize::from(port.len > 1)];
        let directed = |extent: Extent| {
            if index == 0 { extent } else { extent.reversed() }
        };
        for start in (0..port.len).step_by(piece) {
            let along = Extent { len: piece.min(port.len - start), target: size, source: port.step };
            extents.iter_mut().zip(outer.iter().chain([&along])).for_each(|(to, &from)| *to = directed(from));
            let staged = self.areas[2 * index].0.add(start * port.itemsize);
            let stored = self.tile.address(plan, index).offset(start as isize * port.step);
            let (target, source) = if index == 0 { (staged, stored) } else { (stored, staged) };
            strided::copy(port.itemsize, target, source, extents);
        }
    }
}
