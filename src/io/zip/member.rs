//! Reads one member of an archive from its start to its end.

use std::ops::Range;
use std::task::{Poll, ready};

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

use super::checksum::Checksum;
use super::directory::{Entry, decode_name};
use super::{DEFLATED, ENCRYPTED_FLAG, LOCAL_HEADER, STORED, check_room, field};
use crate::buffer::try_filled;
use crate::error::{Result, ensure, fault};
use crate::io::source::{Reader, Source, TRUST_RATIO};

const LOCAL_HEADER_LEN: usize = 30;
/// The most packed bytes that are fetched at once.
const INPUT_LEN: u64 = 1 << 18;

/// The content of a member, as a source that is read in order.
pub(in crate::io) struct Member<'a> {
    packed: Packed<'a>,
    entry: &'a Entry,
    inflater: Option<Inflater>,
    produced: u64,
    crc: Checksum,
}

/// A member's bytes as they lie in the archive.
struct Packed<'a> {
    archive: &'a mut dyn Source,
    start: u64,
    unread: Range<u64>,
}

impl Packed<'_> {
    fn poll_read(&mut self, into: &mut [u8]) -> Poll<Result<usize>> {
        let len = (self.unread.end - self.unread.start).min(into.len() as u64) as usize;
        let count = if len == 0 { 0 } else { ready!(self.archive.poll_read(self.unread.start, &mut into[..len]))? };
        self.unread.start += count as u64;
        Poll::Ready(Ok(count))
    }
}

struct Inflater {
    state: Box<InflateState>,
    input: Vec<u8>,
    unused: Range<usize>,
    has_ended: bool,
}

impl Inflater {
    fn new(packed_size: u64) -> Result<Self> {
        let input = try_filled(packed_size.min(INPUT_LEN) as usize, 0)?;
        check_room(size_of::<InflateState>())?;
        Ok(Self { state: InflateState::new_boxed(DataFormat::Raw), input, unused: 0..0, has_ended: false })
    }

    fn poll_read(&mut self, packed: &mut Packed, into: &mut [u8]) -> Poll<Result<usize>> {
        while !self.has_ended {
            if self.unused.is_empty() {
                self.unused = 0..ready!(packed.poll_read(&mut self.input))?;
            }
            let step = inflate(&mut self.state, &self.input[self.unused.clone()], into, MZFlush::None);
            self.unused.start += step.bytes_consumed;
            self.has_ended = step.status == Ok(MZStatus::StreamEnd);
            let has_advanced = step.bytes_consumed + step.bytes_written > 0;
            if !(self.has_ended || has_advanced && matches!(step.status, Ok(_) | Err(MZError::Buf))) {
                return Poll::Ready(Err(fault!(Format, "the deflated data is damaged or truncated")));
            }
            if step.bytes_written > 0 {
                return Poll::Ready(Ok(step.bytes_written));
            }
        }
        Poll::Ready(Ok(0))
    }
}

impl<'a> Member<'a> {
    pub async fn open(archive: &'a mut dyn Source, entry: &'a Entry) -> Result<Self> {
        let Entry { method, size, packed_size, .. } = *entry;
        ensure!(entry.flags & ENCRYPTED_FLAG == 0, Format, "it is encrypted");
        ensure!(matches!(method, STORED | DEFLATED), Format, "ZIP method {method} is neither stored nor deflated");
        ensure!(method != STORED || size == packed_size, Format, "it declares {size} bytes and stores {packed_size}");

        let mut reader = Reader::at(archive, entry.start);
        let mut header = [0; LOCAL_HEADER_LEN];
        reader.read_exact(&mut header, &"the local header").await?;
        ensure!(field(&header, 0, 4) == LOCAL_HEADER, Format, "its local header is damaged");
        let name = reader.read_vec(field(&header, 26, 2), &"the name").await?;
        ensure!(decode_name(&name)? == entry.name, Format, "its local header has another name");
        let start = reader.position + field(&header, 28, 2);
        let end = start.saturating_add(packed_size);
        ensure!(end <= entry.limit, Format, "its {packed_size} bytes overlap what follows it in the archive");

        let inflater = if method == DEFLATED { Some(Inflater::new(packed_size)?) } else { None };
        let packed = Packed { archive, start, unread: start..end };
        Ok(Self { packed, entry, inflater, produced: 0, crc: Checksum::default() })
    }

    pub fn rewind(&mut self) {
        self.packed.unread.start = self.packed.start;
        (self.produced, self.crc) = (0, Checksum::default());
        if let Some(inflater) = &mut self.inflater {
            inflater.state.reset(DataFormat::Raw);
            (inflater.unused, inflater.has_ended) = (0..0, false);
        }
    }

    /// Where the declared size is out of proportion to the packed one, inflates a share of it on trial.
    pub async fn confirm_size(&mut self) -> Result<()> {
        let proof = self.entry.size / TRUST_RATIO;
        if proof > self.entry.packed_size {
            self.skip_to(proof).await?;
            self.rewind();
        }
        Ok(())
    }

    /// Reads what is left, and checks the size and the CRC.
    pub async fn finish(&mut self) -> Result<()> {
        self.skip_to(u64::MAX).await?;
        let (actual, declared) = (self.crc.0, self.entry.crc);
        ensure!(actual == declared, Format, "the data is damaged: its CRC is {actual:08x}, not {declared:08x}");
        Ok(())
    }

    async fn skip_to(&mut self, position: u64) -> Result<()> {
        let mut scratch = try_filled(self.entry.size.clamp(1, 1 << 14) as usize, 0)?;
        while self.produced < position && Reader::new(self).read_up_to(&mut scratch).await? > 0 {}
        Ok(())
    }

    fn account(&mut self, bytes: &[u8]) -> Result<usize> {
        self.produced += bytes.len() as u64;
        let (produced, size) = (self.produced, self.entry.size);
        ensure!(produced <= size, Format, "it inflates past the {size} bytes that it declares");
        ensure!(!bytes.is_empty() || produced == size, Format, "it declares {size} bytes and holds {produced}");
        self.crc.update(bytes);
        Ok(bytes.len())
    }
}

impl Source for Member<'_> {
    fn known_len(&self) -> Option<u64> {
        Some(self.entry.size)
    }

    fn poll_read(&mut self, _position: u64, into: &mut [u8]) -> Poll<Result<usize>> {
        let count = ready!(match &mut self.inflater {
            Some(inflater) => inflater.poll_read(&mut self.packed, into),
            None => self.packed.poll_read(into),
        })?;
        Poll::Ready(self.account(&into[..count]))
    }

    fn poll_make_room(&mut self, bytes: u64) -> Poll<()> {
        self.packed.archive.poll_make_room(bytes)
    }
}
