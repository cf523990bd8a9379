//! What the host can call, a file for each family. It finds a call by name once, and then goes by number.

mod arrange;
mod arrays;
mod engine;
mod files;
mod images;
mod indexing;
mod lines;
mod nd4j;
mod print;
mod products;
mod random;
mod shape;
mod views;

use super::frame::Frame;
use super::reader::spells;
use crate::error::{Error, Result, fault};
use crate::ops::{Elementwise, Reduction};

type Call = (&'static str, fn(&mut Frame) -> Result<()>);

#[rustfmt::skip]
static FAMILIES: &[&[Call]] = &[
    arrange::CALLS,
    arrays::CALLS,
    indexing::CALLS,
    random::CALLS,
    engine::CALLS,
    &[engine::REDUCING_FUSION],
    lines::CALLS,
    products::CALLS,
    nd4j::CALLS,
    print::CALLS,
    shape::CALLS,
    files::CALLS,
    images::CALLS,
    views::CALLS,
];

/// Defines `CALLS` from rows of `"name" => |arguments| result;`, where the result is a `Result` of a reply.
///
/// The arguments' names appear in errors, so they are those that users know. An `out` comes first.
macro_rules! calls {
    ($($name:literal => |$($argument:tt: $type:ty),*| $result:expr;)+) => {
        pub(super) const CALLS: &[super::Call] = &[$(($name, |frame| {
            let mut reader = frame.arguments();
            $(let $argument: $type = reader.argument(stringify!($argument))?;)*
            let result: $crate::error::Result<_> = $result;
            frame.reply(result?)
        })),+];
    };
}

use calls;

/// A call's number is its group's, times this, plus its place in the group.
const GROUP: u32 = 256;
const FIND: u32 = 0;
const ELEMENTWISE: u32 = 1;
const REDUCTIONS: u32 = 2;
const FIRST_FAMILY: u32 = 3;

pub(super) fn elementwise_of(number: u32) -> Elementwise {
    Elementwise::ALL[(number - ELEMENTWISE * GROUP) as usize]
}

pub(super) fn reduction_of(number: u32) -> Reduction {
    Reduction::EACH[(number - REDUCTIONS * GROUP) as usize]
}

pub(super) fn run(number: u32, frame: &mut Frame) -> Result<()> {
    match number / GROUP {
        FIND => find(frame),
        ELEMENTWISE => engine::elementwise(elementwise_of(number), frame),
        REDUCTIONS => engine::reduction(reduction_of(number), frame),
        group => FAMILIES[(group - FIRST_FAMILY) as usize][(number % GROUP) as usize].1(frame),
    }
}

/// Replies with the number of the call that the argument names.
fn find(frame: &mut Frame) -> Result<()> {
    let name = frame.arguments().text().unwrap_or_default();
    let within = |group: u32, names: &mut dyn Iterator<Item = &str>| {
        names.zip(group * GROUP..).find(|(own, _)| spells(name, own)).map(|(_, number)| f64::from(number))
    };
    let mut families = FAMILIES.iter().zip(FIRST_FAMILY..);
    let number = families
        .find_map(|(calls, group)| within(group, &mut calls.iter().map(|call| call.0)))
        .or_else(|| within(ELEMENTWISE, &mut Elementwise::ALL.iter().map(|operation| operation.name())))
        .or_else(|| within(REDUCTIONS, &mut Reduction::EACH.iter().map(|reduction| reduction.name())));
    frame.reply(number.ok_or_else(unknown_call)?)
}

/// The error of a call that the host has made up.
pub(super) fn unknown_call() -> Error {
    fault!(Internal, "the script and the wasm module are of different versions")
}
