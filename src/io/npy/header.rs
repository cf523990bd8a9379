//! The header of a `.npy` file: a Python dictionary, which is parsed and never evaluated.

use super::descr;
use crate::error::{Result, ensure, fault};
use crate::io::scanner::{Quoted, Scanner};
use crate::io::source::Description;
use crate::layout::Order;

pub(super) struct Header {
    pub description: Description,
    pub is_big_endian: bool,
}

pub(super) fn parse(text: &[u8]) -> Result<Header> {
    let (mut element, mut order, mut shape) = (None, None, None);
    let mut scanner = Scanner::new(text);
    scanner.items(["{", "}"], &mut |scanner| {
        let key = string(scanner)?;
        scanner.expect(":")?;
        let is_repeated = match key {
            b"descr" => {
                let is_record = matches!(scanner.peek(), Some(b'[' | b'(' | b'{'));
                ensure!(!is_record, Format, "the dtype is structured (records), which ndlane does not support");
                element.replace(descr::parse(string(scanner)?)?).is_some()
            }
            b"fortran_order" => order.replace(if boolean(scanner)? { Order::F } else { Order::C }).is_some(),
            b"shape" => shape.replace(scanner.counts(["(", ")"])?).is_some(),
            _ => return Err(fault!(Format, "the header has the unknown key {}", Quoted(key))),
        };
        ensure!(!is_repeated, Format, "the header has the key {} twice", Quoted(key));
        Ok(())
    })?;
    scanner.expect_end()?;
    let missing = |key: &str| fault!(Format, "the header lacks the key '{key}'");
    let (dtype, is_big_endian) = element.ok_or_else(|| missing("descr"))?;
    let order = order.ok_or_else(|| missing("fortran_order"))?;
    let description = Description::new(&shape.ok_or_else(|| missing("shape"))?, dtype, order)?;
    Ok(Header { description, is_big_endian })
}

/// A string in either kind of quotes, with or without Python 2's `u`. None that we know has an escape.
fn string<'a>(scanner: &mut Scanner<'a>) -> Result<&'a [u8]> {
    scanner.eat("u");
    let quote = ["'", "\""].into_iter().find(|quote| scanner.eat(quote));
    let quote = quote.ok_or_else(|| scanner.unexpected("a string"))?;
    let content = scanner.take_while(|byte| byte != quote.as_bytes()[0]);
    scanner.expect(quote).map(|()| content)
}

fn boolean(scanner: &mut Scanner) -> Result<bool> {
    let value = scanner.eat("True");
    if value || scanner.eat("False") { Ok(value) } else { Err(scanner.unexpected("True or False")) }
}
