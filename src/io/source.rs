//! Where the parsers get their bytes.
//!
//! The parsers are `async`, so that one piece of code reads a slice, a file and a download that JavaScript
//! feeds to it. There is no executor: whoever owns a source that can be pending polls again once it has the bytes.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use super::scanner::List;
use crate::array::NDArray;
use crate::buffer::{MAX_BYTES, try_filled};
use crate::dtype::DType;
use crate::error::{Error, ErrorKind, Result, ensure, fault};
use crate::layout::{Dims, MAX_SIZE, Order, checked_size};

/// The most bytes asked for at once, and so the step of a progress report.
const PIECE: usize = 1 << 20;
/// Room for data of unproven length is made only when one part in this many has been seen.
pub(super) const TRUST_RATIO: u64 = 16;

/// The bytes of a file. A call that is pending is repeated with the same arguments.
pub(crate) trait Source {
    /// The length, unless this is a stream. Past its first KiB a stream is read only forwards, unless it has been
    /// asked to reach `u64::MAX`.
    fn known_len(&self) -> Option<u64>;

    /// Fills the start of `into` from `position`, and gives the count: 0 at the end of the file.
    fn poll_read(&mut self, position: u64, into: &mut [u8]) -> Poll<Result<usize>>;

    /// Gives `end`, or the length if that is less. A stream holds on to the bytes up to there.
    fn poll_reach(&mut self, end: u64) -> Poll<u64> {
        Poll::Ready(self.known_len().map_or(end, |len| len.min(end)))
    }

    /// Announces an allocation, so that a host that can make room does.
    fn poll_make_room(&mut self, _bytes: u64) -> Poll<()> {
        Poll::Ready(())
    }
}

impl Source for &[u8] {
    fn known_len(&self) -> Option<u64> {
        Some(self.len() as u64)
    }

    fn poll_read(&mut self, position: u64, into: &mut [u8]) -> Poll<Result<usize>> {
        let rest = &self[position.min(self.len() as u64) as usize..];
        let count = rest.len().min(into.len());
        into[..count].copy_from_slice(&rest[..count]);
        Poll::Ready(Ok(count))
    }
}

/// Runs a parser whose source is never pending.
pub(super) fn at_once<T>(parser: impl Future<Output = Result<T>>) -> Result<T> {
    match pin!(parser).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(fault!(Internal, "the source of the file is not ready")),
    }
}

/// An array as a header describes it, within the limits.
pub(super) struct Description {
    pub shape: Dims<usize>,
    pub dtype: DType,
    pub order: Order,
    pub nbytes: u64,
}

impl Description {
    pub fn new(extents: &[u64], dtype: DType, order: Order) -> Result<Self> {
        let shape: Dims<usize> = extents.iter().map(|&extent| extent.try_into().unwrap_or(usize::MAX)).collect();
        let size = checked_size(&shape).map_err(|error| match error.kind() {
            ErrorKind::Shape => fault!(Format, "shape [{}] is past the limit of {MAX_SIZE} elements", List(extents)),
            _ => error,
        })?;
        Ok(Self { shape, dtype, order, nbytes: size as u64 * dtype.itemsize() as u64 })
    }
}

impl std::fmt::Display for Description {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "shape {:?} of {}", &self.shape[..], self.dtype)
    }
}

/// What is being read, for the error if it is not all there.
type Subject<'a> = &'a dyn std::fmt::Display;

#[inline(never)]
fn cut_short(subject: Subject, needed: u64, present: u64) -> Error {
    fault!(Format, "the file is truncated: {subject} takes {needed} bytes, and only {present} are there")
}

/// A position in a source.
pub(crate) struct Reader<'a> {
    source: &'a mut dyn Source,
    pub position: u64,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a mut dyn Source) -> Self {
        Self::at(source, 0)
    }

    pub fn at(source: &'a mut dyn Source, position: u64) -> Self {
        Self { source, position }
    }

    /// The length of the file, for which a stream is read to its end.
    pub(super) async fn file_len(&mut self) -> u64 {
        poll_fn(|_| self.source.poll_reach(u64::MAX)).await
    }

    /// Fills as much of `into` as the file has left, and gives the count.
    pub(super) async fn read_up_to(&mut self, into: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < into.len() {
            let end = into.len().min(filled + PIECE);
            let count = poll_fn(|_| self.source.poll_read(self.position, &mut into[filled..end])).await?;
            if count == 0 {
                break;
            }
            filled += count;
            self.position += count as u64;
        }
        Ok(filled)
    }

    pub(super) async fn read_exact(&mut self, into: &mut [u8], subject: Subject<'_>) -> Result<()> {
        let count = self.read_up_to(into).await?;
        if count == into.len() { Ok(()) } else { Err(cut_short(subject, into.len() as u64, count as u64)) }
    }

    /// Prepares to allocate for the next `len` bytes, which takes more than a header's word that they exist.
    async fn confirm(&mut self, len: u64, subject: Subject<'_>) -> Result<()> {
        let proof = if self.source.known_len().is_some() { len } else { len.min(MAX_BYTES as u64) / TRUST_RATIO };
        let end = self.position.saturating_add(proof);
        let reached = poll_fn(|_| self.source.poll_reach(end)).await;
        if reached < end {
            return Err(cut_short(subject, len, reached.saturating_sub(self.position)));
        }
        ensure!(len <= MAX_BYTES as u64, Format, "{subject} takes {len} bytes, and an array holds less than 2 GiB");
        poll_fn(|_| self.source.poll_make_room(len)).await;
        Ok(())
    }

    pub(super) async fn read_vec(&mut self, len: u64, subject: Subject<'_>) -> Result<Vec<u8>> {
        self.confirm(len, subject).await?;
        let mut bytes = try_filled(len as usize, 0)?;
        self.read_exact(&mut bytes, subject).await?;
        Ok(bytes)
    }

    /// Reads elements straight into the memory of a new array.
    pub(super) async fn read_array(&mut self, description: &Description) -> Result<NDArray> {
        self.confirm(description.nbytes, description).await?;
        let array = NDArray::unwritten(&description.shape, description.dtype, description.order)?;
        // SAFETY: nothing else knows the new buffer.
        self.read_exact(unsafe { array.storage_mut() }, description).await?;
        Ok(array)
    }
}
