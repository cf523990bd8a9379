//! The notation of `einsum`.

use super::contraction::{LABELS, Label};
use crate::error::{Result, ensure, fault};
use crate::layout::MAX_RANK;

/// A letter is its own label. The axes under `...` have those below it, counted back from the last axis.
pub(super) fn letter(label: Label) -> Option<char> {
    label.is_ascii_alphabetic().then_some(label.into())
}

/// The labels of each operand's axes, and of the result's.
pub(super) fn parse(spec: &str, ranks: &[usize]) -> Result<(Vec<Vec<Label>>, Vec<Label>)> {
    let (inputs, output) = match spec.as_bytes().windows(2).position(|pair| pair == b"->") {
        Some(arrow) => (&spec.as_bytes()[..arrow], Some(&spec.as_bytes()[arrow + 2..])),
        None => (spec.as_bytes(), None),
    };
    let terms = inputs.split(|&byte| byte == b',');
    let (named, given) = (terms.clone().count(), ranks.len());
    ensure!(named == given, Argument, "the subscripts name {named} operands, but there are {given}");

    let (mut operands, mut uses, mut broadcast_rank) = (Vec::new(), [0_usize; LABELS], 0);
    for (index, (text, &rank)) in terms.zip(ranks).enumerate() {
        let term = Term::parse(text)?;
        let count = term.letters.len();
        let fits = if term.ellipsis.is_some() { count <= rank } else { count == rank };
        ensure!(fits, Shape, "operand {index} has {rank} axes, but {count} subscripts");
        term.letters.iter().for_each(|&label| uses[usize::from(label)] += 1);
        broadcast_rank = broadcast_rank.max(rank - count);
        operands.push(term.labels(rank - count));
    }

    let used_once = (b'A'..=b'z').filter(|&label| uses[usize::from(label)] == 1);
    let output = output.map_or_else(|| Ok(Term { letters: used_once.collect(), ellipsis: Some(0) }), Term::parse)?;
    ensure!(
        output.ellipsis.is_some() || broadcast_rank == 0,
        Argument,
        "the output needs '...', as an operand has axes there"
    );
    for (index, &label) in output.letters.iter().enumerate() {
        let name = char::from(label);
        ensure!(uses[usize::from(label)] > 0, Argument, "the output has '{name}', but no operand does");
        ensure!(!output.letters[..index].contains(&label), Argument, "the output has '{name}' twice");
    }
    Ok((operands, output.labels(broadcast_rank)))
}

/// The subscripts of one array.
struct Term {
    letters: Vec<Label>,
    /// How many letters come before `...`.
    ellipsis: Option<usize>,
}

impl Term {
    fn parse(mut text: &[u8]) -> Result<Self> {
        let mut term = Self { letters: Vec::new(), ellipsis: None };
        loop {
            text = match text {
                [] => return Ok(term),
                [b' ', rest @ ..] => rest,
                [b'.', b'.', b'.', rest @ ..] if term.ellipsis.is_none() => {
                    term.ellipsis = Some(term.letters.len());
                    rest
                }
                [label, rest @ ..] if label.is_ascii_alphabetic() => {
                    ensure!(term.letters.len() < MAX_RANK, Shape, "an array has at most {MAX_RANK} subscripts");
                    term.letters.push(*label);
                    rest
                }
                [byte, ..] => {
                    let found = if byte.is_ascii_graphic() { char::from(*byte) } else { char::REPLACEMENT_CHARACTER };
                    return Err(fault!(
                        Argument,
                        "the subscripts of an array are letters and one '...', not '{found}'"
                    ));
                }
            };
        }
    }

    fn labels(mut self, axes_under_ellipsis: usize) -> Vec<Label> {
        (0..axes_under_ellipsis as Label).for_each(|label| self.letters.insert(self.ellipsis.unwrap_or(0), label));
        self.letters
    }
}
