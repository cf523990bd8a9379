//! A file as a writer hands it over: in parts, so that the elements of an array need no copy on their way out.

use crate::array::NDArray;
use crate::buffer::{try_push, try_reserve, try_with_capacity};
use crate::error::Result;

enum Part {
    Bytes(Vec<u8>),
    /// The memory of a contiguous array.
    Elements(NDArray),
}

#[derive(Default)]
pub(crate) struct Parts {
    parts: Vec<Part>,
    len: u64,
}

impl Parts {
    pub fn len(&self) -> u64 {
        self.len
    }

    #[inline(never)]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.parts.get(index).map(|part| match part {
            Part::Bytes(bytes) => bytes,
            Part::Elements(array) => array.elements(),
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|index| self.get(index))
    }

    #[inline(never)]
    pub(super) fn push(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.len += bytes.len() as u64;
        try_push(&mut self.parts, Part::Bytes(bytes))
    }

    #[inline(never)]
    pub(super) fn push_elements(&mut self, contiguous: NDArray) -> Result<()> {
        self.len += contiguous.nbytes();
        try_push(&mut self.parts, Part::Elements(contiguous))
    }

    #[inline(never)]
    pub(super) fn append(&mut self, mut other: Parts) -> Result<()> {
        try_reserve(&mut self.parts, other.parts.len())?;
        self.parts.append(&mut other.parts);
        self.len += other.len;
        Ok(())
    }

    pub(super) fn join(&self) -> Result<Vec<u8>> {
        let mut file = try_with_capacity(self.len.try_into().unwrap_or(usize::MAX))?;
        self.iter().for_each(|part| file.extend_from_slice(part));
        Ok(file)
    }
}
