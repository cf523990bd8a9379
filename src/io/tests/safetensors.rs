use super::{assert_refused, assert_same, names, sample};
use crate::io::{read_safetensors, read_safetensors_metadata, write_safetensors};
use crate::testing::test;
use crate::{DType, ErrorKind};

fn file(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

fn entry(name: &str, dtype: &str, shape: &str, offsets: &str) -> String {
    format!(r#""{name}":{{"dtype":"{dtype}","shape":[{shape}],"data_offsets":[{offsets}]}}"#)
}

#[test]
fn every_dtype_survives_a_round_trip() {
    for shape in [&[][..], &[0, 2], &[3, 5]] {
        let arrays: Vec<_> =
            DType::ALL.iter().map(|&dtype| (dtype.name(), sample(shape, dtype).t().unwrap())).collect();
        let read = read_safetensors(&write_safetensors(&arrays, &[]).unwrap()).unwrap();
        assert_eq!(read.len(), arrays.len());
        for (name, array) in &read {
            assert_same(array, &arrays.iter().find(|written| written.0 == name).unwrap().1);
        }
    }
}

#[test]
fn the_widest_tensor_comes_first_after_a_padded_header() {
    let arrays = [("a", sample(&[1], DType::UInt8)), ("b", sample(&[1, 1], DType::Int16))];
    let header = format!(
        r#"{{"__metadata__":{{"k":"v"}},{},{}}}"#,
        entry("b", "I16", "1,1", "0,2"),
        entry("a", "U8", "1", "2,3")
    );
    assert_eq!(write_safetensors(&arrays, &[("k", "v")]).unwrap(), file(&format!("{header:136}"), &[0, 1, 0]));
}

#[test]
fn data_is_read_at_any_alignment_and_header_length() {
    let header = format!("{{{},{}}}", entry("x", "F64", "1", "3,11"), entry("bytes", "U8", "3", "0,3"));
    // Among these lengths is the code of `{`, and with 256 added that of `<`.
    for padding in 0..260 {
        let data = [&[1, 2, 3][..], &0.1_f64.to_le_bytes()].concat();
        let read = read_safetensors(&file(&(header.clone() + &" ".repeat(padding)), &data)).unwrap();
        assert_eq!(names(&read), ["bytes", "x"]);
        assert_eq!(read[1].1.to_vec::<f64>().unwrap(), [0.1]);
    }
}

#[test]
fn names_and_metadata_keep_every_character() {
    let text = "\"\\/\u{1}\n\t é重😀{";
    let written = write_safetensors(&[(text, sample(&[1], DType::Int8))], &[(text, text), ("", "")]).unwrap();
    assert_eq!(names(&read_safetensors(&written).unwrap()), [text]);
    let header_only = &written[..written.len() - 1];
    assert_eq!(read_safetensors_metadata(header_only).unwrap(), [(text.into(), text.into()), ("".into(), "".into())]);
}

#[test]
fn other_spellings_of_a_header_are_read() {
    let header = r#" { "\u00e9\ud83d\ude00\/" : { "data_offsets" : [ 0 , 1 ] , "extra" : [1.5e3, {"a": null}, "]"],
        "shape" : [ ] , "dtype" : "U8" } , "__metadata__" : null }"#;
    assert_eq!(names(&read_safetensors(&file(header, &[9])).unwrap()), ["é😀/"]);
}

#[test]
fn a_file_cut_at_any_byte_is_refused() {
    let file = write_safetensors(&[("a", sample(&[3], DType::Float32))], &[("k", "v")]).unwrap();
    (1..file.len()).for_each(|len| assert_refused(read_safetensors(&file[..len]), "truncated"));
}

#[test]
fn a_header_that_disagrees_with_itself_or_the_data_is_refused() {
    let first = entry("a", "U8", "2", "0,2");
    for (second, cause) in [
        (entry("b", "U8", "3", "1,4"), "overlap"),
        (entry("b", "U8", "1", "3,4"), "gap"),
        (entry("b", "U8", "1", "2,3"), "surplus"),
        (entry("b", "U8", "2000000000", "2,2000000002"), "truncated"),
        (entry("b", "U8", "2", "2,18446744073709551615"), "truncated"),
        (entry("a", "U8", "2", "2,4"), "'a' twice"),
        (entry("b", "F32", "1", "2,4"), "array 'b': shape [1] of float32 takes 4 bytes, but its data_offsets span 2"),
        (entry("b", "U8", "4294967298", "2,4"), "past the limit"),
        (entry("b", "U8", "2", "4,2"), "data_offsets"),
        (entry("b", "F8_E4M3", "2", "2,4"), "'F8_E4M3' (floats of 8 bits"),
        (entry("b", "C64", "2", "2,4"), "complex"),
        (entry("\\ud83d", "U8", "2", "2,4"), "malformed"),
        (r#""b":{"dtype":"U8"}"#.into(), "lacks the key 'shape'"),
        (r#""__metadata__":{"epoch":3}"#.into(), "expected a string"),
        (format!(r#""b":{{"x":{}"#, "[".repeat(100_000)), "nested deeper"),
    ] {
        assert_refused(read_safetensors(&file(&format!("{{{first},{second}}}"), &[0; 4])), cause);
    }
}

#[test]
fn a_header_past_the_limit_is_refused_unread() {
    for length in [100_000_001, u64::MAX] {
        assert_refused(read_safetensors(&[&length.to_le_bytes()[..], b"{}"].concat()), "past the limit of 100000000");
    }
}

#[test]
fn a_name_that_the_file_cannot_hold_is_refused() {
    let array = sample(&[1], DType::Int8);
    for names in [["a", "a"], ["a", "__metadata__"]] {
        let error = write_safetensors(&names.map(|name| (name, array.clone())), &[]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
    }
}
