//! Deflate on every thread: blocks are packed on their own, and each ends on a byte, so that they join up.

use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, TDEFLStatus, compress, create_comp_flags_from_zip_params,
};

use super::check_room;
use crate::buffer::{try_extend, try_filled, try_with_capacity};
use crate::error::{Result, fault};
use crate::io::parts::Parts;
use crate::parallel;

const BLOCK_LEN: usize = 1 << 19;
/// zlib's default, which NumPy uses.
const LEVEL: i32 = 6;
/// More than a compressor allocates.
const COMPRESSOR_BYTES: usize = 1 << 19;
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

/// What one thread needs to pack a block.
struct Lane {
    compressor: CompressorOxide,
    output: Vec<u8>,
    /// The length of the packed block, if all went well.
    written: Option<usize>,
}

impl Lane {
    fn new() -> Result<Self> {
        // Data that does not shrink is stored, at a few bytes for each 32 KiB.
        let output = try_filled(BLOCK_LEN + BLOCK_LEN / 8, 0)?;
        check_room(COMPRESSOR_BYTES)?;
        let raw_window_bits = -15;
        let compressor = CompressorOxide::new(create_comp_flags_from_zip_params(LEVEL, raw_window_bits, 0));
        Ok(Self { compressor, output, written: None })
    }

    fn pack(&mut self, block: &[u8]) {
        self.compressor.reset();
        let (status, read, written) = compress(&mut self.compressor, block, &mut self.output, TDEFLFlush::Sync);
        let is_whole = status == TDEFLStatus::Okay && read == block.len() && written < self.output.len();
        self.written = is_whole.then_some(written);
    }
}

/// Keeps its lanes from one member to the next.
#[derive(Default)]
pub(super) struct Deflater {
    lanes: Vec<Lane>,
}

impl Deflater {
    pub fn pack(&mut self, content: &Parts) -> Result<Parts> {
        let mut packed = Parts::default();
        for part in content.iter() {
            // Packing a byte takes about as long as moving a few hundred.
            let threads = parallel::threads_for(part.len() as u64 * 256).min(part.len().div_ceil(BLOCK_LEN)).max(1);
            self.grow_to(threads)?;
            for round in part.chunks(threads * BLOCK_LEN) {
                let lanes = &mut self.lanes[..round.len().div_ceil(BLOCK_LEN)];
                parallel::for_each_chunk(lanes, 1, threads, |index, lane| {
                    lane[0].pack(&round[index * BLOCK_LEN..round.len().min((index + 1) * BLOCK_LEN)]);
                });
                for lane in lanes {
                    let written = lane.written.ok_or_else(|| fault!(Internal, "a block did not deflate"))?;
                    let mut block = Vec::new();
                    try_extend(&mut block, &lane.output[..written])?;
                    packed.push(block)?;
                }
            }
        }
        packed.push(LAST_BLOCK.to_vec())?;
        Ok(packed)
    }

    fn grow_to(&mut self, count: usize) -> Result<()> {
        if self.lanes.len() < count {
            self.lanes = try_with_capacity(count)?;
            for _ in 0..count {
                self.lanes.push(Lane::new()?);
            }
        }
        Ok(())
    }
}
