//! As much of JSON as a header takes. A general parser would bring its float code into the wasm.

use crate::buffer::try_extend;
use crate::error::{Result, ensure, fault};
use crate::io::scanner::Scanner;

const MAX_DEPTH: usize = 32;
/// The letter after a backslash, and the byte that it stands for.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'b', 8), (b'f', 12), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];

/// Calls `member` with each key of an object, to take its value.
pub(super) fn object<'a>(
    scanner: &mut Scanner<'a>,
    member: &mut dyn FnMut(&mut Scanner<'a>, String) -> Result<()>,
) -> Result<()> {
    scanner.items(["{", "}"], &mut |scanner| {
        let key = string(scanner)?;
        scanner.expect(":")?;
        member(scanner, key)
    })
}

pub(super) fn string(scanner: &mut Scanner) -> Result<String> {
    if !scanner.eat("\"") {
        return Err(scanner.unexpected("a string"));
    }
    let mut text = Vec::new();
    loop {
        try_extend(&mut text, scanner.take_while(|byte| byte >= b' ' && byte != b'"' && byte != b'\\'))?;
        if let Some(rest) = scanner.rest.strip_prefix(b"\"") {
            scanner.rest = rest;
            return String::from_utf8(text).map_err(|_| fault!(Format, "the header is not UTF-8"));
        }
        let (letter, rest) = escape(scanner.rest).ok_or_else(|| scanner.unexpected("the rest of a string"))?;
        scanner.rest = rest;
        try_extend(&mut text, letter.encode_utf8(&mut [0; 4]).as_bytes())?;
    }
}

/// The character of the escape that leads `text`, and what follows it.
fn escape(text: &[u8]) -> Option<(char, &[u8])> {
    match text {
        [b'\\', b'/', rest @ ..] => Some(('/', rest)),
        [b'\\', b'u', ..] => {
            let (first, rest) = code_unit(text)?;
            char::from_u32(first.into()).map(|letter| (letter, rest)).or_else(|| {
                let (second, rest) = code_unit(rest)?;
                Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
            })
        }
        [b'\\', letter, rest @ ..] => ESCAPES.iter().find(|pair| pair.0 == *letter).map(|pair| (pair.1.into(), rest)),
        _ => None,
    }
}

fn code_unit(text: &[u8]) -> Option<(u16, &[u8])> {
    let (digits, rest) = text.strip_prefix(b"\\u")?.split_at_checked(4)?;
    let unit = digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))?;
    Some((unit, rest))
}

/// Passes over the value of a key that means nothing to us.
pub(super) fn skip_value(scanner: &mut Scanner, depth: usize) -> Result<()> {
    ensure!(depth < MAX_DEPTH, Format, "the header is nested deeper than the limit of {MAX_DEPTH}");
    match scanner.peek() {
        Some(b'"') => string(scanner).map(drop),
        Some(b'{') => object(scanner, &mut |scanner, _| skip_value(scanner, depth + 1)),
        Some(b'[') => scanner.items(["[", "]"], &mut |scanner| skip_value(scanner, depth + 1)),
        _ => match scanner.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)) {
            [] => Err(scanner.unexpected("a value")),
            _ => Ok(()),
        },
    }
}

/// Starts a member of the object that is open.
pub(super) fn put_key(json: &mut Vec<u8>, key: &str) -> Result<()> {
    if !json.ends_with(b"{") {
        try_extend(json, b",")?;
    }
    put_string(json, key)?;
    try_extend(json, b":")
}

pub(super) fn put_string(json: &mut Vec<u8>, text: &str) -> Result<()> {
    try_extend(json, b"\"")?;
    for byte in text.bytes() {
        match ESCAPES.iter().find(|pair| pair.1 == byte) {
            Some(&(letter, _)) => try_extend(json, &[b'\\', letter])?,
            None if byte < b' ' => try_extend(json, format!("\\u{:04x}", u32::from(byte)).as_bytes())?,
            None => try_extend(json, &[byte])?,
        }
    }
    try_extend(json, b"\"")
}
