use std::pin::pin;
use std::task::{Context, Poll, Waker};

use super::{assert_refused, assert_same, names, plain_npy, sample};
use crate::io::source::Source;
use crate::io::{Contents, Selection, read, write_npy, write_npz, write_safetensors};
use crate::testing::test;
use crate::{DType, ErrorKind, Result};

/// A stream that is pending before every read, gives a few bytes at a time, and notes the largest allocation.
struct Trickle<'a> {
    bytes: &'a [u8],
    is_ready: bool,
    largest_allocation: u64,
}

impl Source for Trickle<'_> {
    fn known_len(&self) -> Option<u64> {
        None
    }

    fn poll_read(&mut self, position: u64, into: &mut [u8]) -> Poll<Result<usize>> {
        self.is_ready = !self.is_ready;
        let len = into.len().min(7);
        if self.is_ready { self.bytes.poll_read(position, &mut into[..len]) } else { Poll::Pending }
    }

    fn poll_reach(&mut self, end: u64) -> Poll<u64> {
        self.bytes.poll_reach(end)
    }

    fn poll_make_room(&mut self, bytes: u64) -> Poll<()> {
        self.largest_allocation = self.largest_allocation.max(bytes);
        Poll::Ready(())
    }
}

/// The outcome, and the largest allocation.
fn trickle(bytes: &[u8], names: Option<&[&str]>) -> (Result<Contents>, u64) {
    let mut source = Trickle { bytes, is_ready: true, largest_allocation: 0 };
    let outcome = {
        let mut parser = pin!(read(&mut source, None, Selection(names)));
        loop {
            if let Poll::Ready(outcome) = parser.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                break outcome;
            }
        }
    };
    (outcome, source.largest_allocation)
}

#[test]
fn every_format_reads_from_a_slow_stream_and_notices_its_early_end() {
    let array = sample(&[10, 30], DType::Int16);
    let named = [("a", array.clone())];
    for file in [write_npy(&array), write_npz(&named, false), write_npz(&named, true), write_safetensors(&named, &[])] {
        let file = file.unwrap();
        match trickle(&file, None).0.unwrap() {
            Contents::Array(read) => assert_same(&read, &array),
            Contents::Named(read) => assert_same(&read[0].1, &array),
        }
        (1..file.len()).step_by(13).for_each(|len| assert_refused(trickle(&file[..len], None).0, "truncated"));
    }
}

#[test]
fn a_header_alone_gets_no_large_allocation() {
    let entry = br#"{"a":{"dtype":"U8","shape":[2000000000],"data_offsets":[0,2000000000]}}"#;
    for file in [
        plain_npy("'|u1'", "(2000000000,)", &[0; 1000]),
        [&(entry.len() as u64).to_le_bytes()[..], entry, &[0; 1000]].concat(),
        [&99_000_000_u64.to_le_bytes()[..], entry].concat(),
    ] {
        let (outcome, largest_allocation) = trickle(&file, None);
        assert_refused(outcome, "truncated");
        assert!(largest_allocation < 100);
    }
}

#[test]
fn a_selection_reads_only_the_named_arrays() {
    let arrays = [("large", sample(&[9000], DType::Int32)), ("small", sample(&[2], DType::Int8))];
    for file in [write_npz(&arrays, true).unwrap(), write_safetensors(&arrays, &[]).unwrap()] {
        let (Ok(Contents::Named(read)), largest_allocation) = trickle(&file, Some(&["small"])) else { panic!() };
        assert_eq!(names(&read), ["small"]);
        assert_same(&read[0].1, &arrays[1].1);
        assert!(largest_allocation < 9000);
        assert_eq!(trickle(&file, Some(&["medium"])).0.unwrap_err().kind(), ErrorKind::Argument);
    }
}
