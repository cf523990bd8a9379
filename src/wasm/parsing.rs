//! Runs the parsers of files in steps, each of which asks the host for bytes. `js/io/parser.ts` is the other end.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::calls::unknown_call;
use super::reply::{Reply, Writer};
use crate::buffer::{Buffer, try_with_capacity};
use crate::error::{Error, Result};
use crate::io::source::Source;
use crate::io::{self, Contents, FileFormat, Selection};

thread_local! {
    /// The reads that are under way.
    static JOBS: RefCell<Vec<Option<Job>>> = const { RefCell::new(Vec::new()) };
}

/// Why a parser is pending.
enum Request {
    /// The host is to fill memory from the file, and to answer with the count.
    Read { position: u64, address: usize, len: usize },
    /// The host is to answer as [`Source::poll_reach`] does.
    Reach(u64),
    /// The heap is full. The host makes room as it does for any call that fails so, and tries again.
    Room(Error),
}

#[derive(Default)]
struct Mailbox {
    request: Cell<Option<Request>>,
    answer: Cell<Option<u64>>,
    /// The bytes that the parser has taken so far, which the host is to keep in the heap.
    allocated: Cell<u64>,
}

struct HostFile {
    len: Option<u64>,
    mailbox: Rc<Mailbox>,
}

impl HostFile {
    fn ask(&self, request: Request) -> Poll<u64> {
        self.mailbox.request.set(Some(request));
        self.mailbox.answer.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl Source for HostFile {
    fn known_len(&self) -> Option<u64> {
        self.len
    }

    fn poll_read(&mut self, position: u64, into: &mut [u8]) -> Poll<Result<usize>> {
        let (address, len) = (into.as_mut_ptr().expose_provenance(), into.len());
        self.ask(Request::Read { position, address, len }).map(|count| Ok(len.min(count as usize)))
    }

    fn poll_reach(&mut self, end: u64) -> Poll<u64> {
        self.len.map_or_else(|| self.ask(Request::Reach(end)), |len| Poll::Ready(len.min(end)))
    }

    fn poll_make_room(&mut self, bytes: u64) -> Poll<()> {
        let Err(error) = std::hint::black_box(Buffer::unwritten(bytes)) else {
            self.mailbox.allocated.update(|allocated| allocated + bytes);
            return Poll::Ready(());
        };
        self.mailbox.request.set(Some(Request::Room(error)));
        Poll::Pending
    }
}

/// What `continueRead` replies: a list that leads with the number of its kind, as in `js/io/parser.ts`.
pub(super) enum Step {
    Read([f64; 4]),
    Reach(f64),
    Done(Contents),
    Metadata(Vec<(String, String)>),
}

impl Step {
    fn as_reply(&self) -> (f64, &dyn Reply) {
        match self {
            Self::Read(request) => (0.0, request),
            Self::Reach(end) => (1.0, end),
            Self::Done(Contents::Array(array)) => (2.0, array),
            Self::Done(Contents::Named(arrays)) => (2.0, arrays),
            Self::Metadata(pairs) => (2.0, pairs),
        }
    }
}

impl Reply for Rc<Step> {
    fn slots(&self) -> usize {
        self.as_reply().slots()
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.as_reply().write(writer);
    }
}

struct Job {
    mailbox: Rc<Mailbox>,
    parser: Pin<Box<dyn Future<Output = Result<Step>>>>,
    /// Kept, as the host repeats a call that ran out of memory.
    outcome: Option<Result<Rc<Step>>>,
    has_asked: bool,
}

/// The number of a new job, which reads arrays or only the `metadata`. `len` is unknown for a stream.
pub(super) fn start_read(
    format: Option<FileFormat>,
    names: Option<Vec<String>>,
    len: Option<u64>,
    metadata: bool,
) -> usize {
    let mailbox = Rc::<Mailbox>::default();
    let mut file = HostFile { len, mailbox: mailbox.clone() };
    let parser = Box::pin(async move {
        if metadata {
            return io::read_metadata(&mut file).await.map(Step::Metadata);
        }
        let mut wanted = try_with_capacity(names.as_ref().map_or(0, Vec::len))?;
        wanted.extend(names.iter().flatten().map(String::as_str));
        io::read(&mut file, format, Selection(names.is_some().then_some(&wanted))).await.map(Step::Done)
    });
    JOBS.with_borrow_mut(|jobs| {
        let free = jobs.iter().position(Option::is_none).unwrap_or(jobs.len());
        jobs.resize_with(jobs.len().max(free + 1), || None);
        jobs[free] = Some(Job { mailbox, parser, outcome: None, has_asked: false });
        free
    })
}

/// Gives a job the `answer` to its last step, and runs it to the next.
pub(super) fn continue_read(number: usize, answer: Option<u64>) -> Result<Rc<Step>> {
    // The job leaves the list while it runs, so that a trap leaves no borrow behind.
    let job = JOBS.with_borrow_mut(|jobs| jobs.get_mut(number)?.take());
    let mut job = job.ok_or_else(unknown_call)?;
    let step = job.advance(answer);
    JOBS.with_borrow_mut(|jobs| jobs[number] = Some(job));
    step
}

pub(super) fn end_read(number: usize) -> Result<()> {
    JOBS.with_borrow_mut(|jobs| jobs.get_mut(number).map(|job| *job = None)).ok_or_else(unknown_call)
}

impl Job {
    fn advance(&mut self, answer: Option<u64>) -> Result<Rc<Step>> {
        // A repeated call brings an answer that has been used.
        self.mailbox.answer.set(answer.filter(|_| self.has_asked));
        if self.outcome.is_none()
            && let Poll::Ready(outcome) = self.parser.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            self.outcome = Some(outcome.map(Rc::new));
        }
        let step = match (&self.outcome, self.mailbox.request.take()) {
            (Some(outcome), _) => outcome.clone(),
            (_, Some(Request::Read { position, address, len })) => Ok(Rc::new(Step::Read([
                position as f64,
                address as f64,
                len as f64,
                self.mailbox.allocated.get() as f64,
            ]))),
            (_, Some(Request::Reach(end))) => Ok(Rc::new(Step::Reach(end as f64))),
            (_, Some(Request::Room(error))) => Err(error),
            (None, None) => Err(unknown_call()),
        };
        self.has_asked = step.is_ok();
        step
    }
}
