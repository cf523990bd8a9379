use miniz_oxide::deflate::compress_to_vec;

use super::{assert_refused, assert_same, names, plain_npy, sample};
use crate::io::{read_npz, write_npy, write_npz};
use crate::testing::test;
use crate::{DType, ErrorKind, NDArray};

/// A member as other archivers write one, whose fields a test may falsify.
#[derive(Clone)]
struct Member {
    name: &'static [u8],
    flags: u16,
    method: u16,
    crc: u32,
    size: u64,
    packed: Vec<u8>,
}

const HAS_DESCRIPTOR: u16 = 8;

fn stored(name: &'static [u8], content: &[u8]) -> Member {
    Member {
        name,
        flags: 0,
        method: 0,
        crc: crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(content),
        size: content.len() as u64,
        packed: content.into(),
    }
}

fn deflated(name: &'static [u8], content: &[u8]) -> Member {
    Member { method: 8, packed: compress_to_vec(content, 6), ..stored(name, content) }
}

fn put(file: &mut Vec<u8>, fields: &[(u64, usize)]) {
    fields.iter().for_each(|&(value, width)| file.extend(&u128::from(value).to_le_bytes()[..width]));
}

fn archive(members: &[Member], is_zip64: bool) -> Vec<u8> {
    let (mut file, mut directory) = (Vec::new(), Vec::new());
    let narrow = |value: u64| (if is_zip64 { u64::MAX } else { value }, 4);
    for member in members {
        let (start, packed_size, name_len) = (file.len() as u64, member.packed.len() as u64, member.name.len() as u64);
        let kind = [(20, 2), (member.flags.into(), 2), (member.method.into(), 2), (0, 4)];
        let sums = [(member.crc.into(), 4), narrow(packed_size), narrow(member.size)];
        let has_descriptor = member.flags & HAS_DESCRIPTOR != 0;
        let local_sums = if has_descriptor { [(0, 4); 3] } else { sums };
        put(&mut file, &[&[(0x0403_4b50, 4)][..], &kind, &local_sums, &[(name_len, 2), (0, 2)]].concat());
        file.extend([member.name, &member.packed].concat());
        if has_descriptor {
            put(&mut file, &[&[(0x0807_4b50, 4)][..], &sums].concat());
        }
        let rest = [(name_len, 2), (if is_zip64 { 33 } else { 0 }, 2), (0, 10), narrow(start)];
        put(&mut directory, &[&[(0x0201_4b50, 4), (20, 2)][..], &kind, &sums, &rest].concat());
        directory.extend(member.name);
        if is_zip64 {
            let timestamp = [(0x5455, 2), (1, 2), (0, 1)];
            put(&mut directory, &timestamp);
            put(&mut directory, &[(1, 2), (24, 2), (member.size, 8), (packed_size, 8), (start, 8)]);
        }
    }
    let (start, len, count) = (file.len() as u64, directory.len() as u64, members.len() as u64);
    file.extend(directory);
    if is_zip64 {
        put(&mut file, &[(0x0606_4b50, 4), (44, 8), (0, 12), (count, 8), (count, 8), (len, 8), (start, 8)]);
        put(&mut file, &[(0x0706_4b50, 4), (0, 4), (start + len, 8), (1, 4)]);
    }
    let count = (narrow(count).0, 2);
    put(&mut file, &[(0x0605_4b50, 4), (0, 4), count, count, narrow(len), narrow(start), (9, 2)]);
    file.extend(b"a comment");
    file
}

fn content() -> (NDArray, Vec<u8>) {
    let array = sample(&[3, 5], DType::Int32);
    (array.clone(), write_npy(&array).unwrap())
}

#[test]
fn arrays_keep_their_names_and_their_order() {
    let arrays = [
        ("z", sample(&[2, 3], DType::Float64).t().unwrap()),
        ("größe/重み.npy", sample(&[], DType::Bool)),
        ("", sample(&[0, 2], DType::UInt64)),
    ];
    for compress in [false, true] {
        let read = read_npz(&write_npz(&arrays, compress).unwrap()).unwrap();
        assert_eq!(names(&read), ["z", "größe/重み.npy", ""]);
        read.iter().zip(&arrays).for_each(|(read, written)| assert_same(&read.1, &written.1));
        assert!(read_npz(&write_npz(&arrays[..0], compress).unwrap()).unwrap().is_empty());
    }
}

#[test]
fn an_array_of_several_blocks_deflates_to_one_stream() {
    let array = sample(&[1_100_000], DType::UInt8);
    let file = write_npz(&[("a", array.clone())], true).unwrap();
    assert!(file.len() < 20_000);
    assert_same(&read_npz(&file).unwrap()[0].1, &array);
}

#[test]
fn descriptors_and_zip64_directories_are_read() {
    let (array, npy) = content();
    for (flags, is_zip64) in [(0, false), (0, true), (HAS_DESCRIPTOR, false), (HAS_DESCRIPTOR, true)] {
        let members = [Member { flags, ..stored(b"a.npy", &npy) }, Member { flags, ..deflated(b"b.npy", &npy) }];
        let read = read_npz(&archive(&members, is_zip64)).unwrap();
        assert_eq!(names(&read), ["a", "b"]);
        read.iter().for_each(|(_, read)| assert_same(read, &array));
    }
}

#[test]
fn only_arrays_are_taken_and_the_last_of_a_name_wins() {
    let (array, npy) = content();
    let members = [
        stored(b"a.npy", &plain_npy("'|u1'", "()", &[1])),
        stored(b"folder/", b""),
        deflated(b"README", b"These are the weights."),
        stored(b"__MACOSX/._a.npy", b"resource fork"),
        deflated(b"no suffix", &npy),
        stored(b"caf\x82 \xe1\xff.npy", &npy),
        stored(b"a.npy", &npy),
    ];
    let read = read_npz(&archive(&members, false)).unwrap();
    assert_eq!(names(&read), ["no suffix", "café ß\u{a0}", "a"]);
    read.iter().for_each(|(_, read)| assert_same(read, &array));
}

#[test]
fn a_bad_member_is_named_with_its_fault() {
    let npy = content().1;
    let (plain, packed) = (stored(b"a.npy", &npy), deflated(b"a.npy", &npy));
    let bomb = deflated(b"a.npy", &[&npy[..], &[0; 100_000]].concat());
    let boast = plain_npy("'|u1'", "(2000000000,)", &[0; 100]);
    for (member, cause) in [
        (Member { crc: 1, ..plain.clone() }, "array 'a': the data is damaged: its CRC"),
        (Member { crc: 1, ..packed.clone() }, "its CRC"),
        (Member { size: packed.size, ..bomb }, "inflates past the 188 bytes that it declares"),
        (Member { size: 200, ..packed.clone() }, "declares 200 bytes and holds 188"),
        (Member { size: 1 << 60, ..deflated(b"a.npy", &boast) }, "declares 1152921504606846976 bytes and holds"),
        (Member { size: 189, ..plain.clone() }, "declares 189 bytes and stores 188"),
        (Member { packed: packed.packed[..40].into(), ..packed.clone() }, "damaged or truncated"),
        (Member { packed: vec![], ..packed.clone() }, "damaged or truncated"),
        (Member { flags: 1, ..plain.clone() }, "encrypted"),
        (Member { method: 12, ..plain }, "method 12"),
        (stored(b"a.npy", b"not an array"), "signature"),
        (stored(b"a.npy", &plain_npy("'|O'", "()", b"\x80\x04")), "array 'a': the dtype is '|O' (pickled"),
        (stored(b"model/data.pkl", b"\x80\x02"), "PyTorch"),
    ] {
        assert_refused(read_npz(&archive(&[member], true)), cause);
    }
}

#[test]
fn members_may_not_share_their_data() {
    let npy = content().1;
    let mut file = archive(&[stored(b"a.npy", &npy), stored(b"b.npy", &npy)], false);
    let last_start = file.len() - "a comment".len() - 22 - "b.npy".len() - 4;
    file[last_start..][..4].fill(0);
    assert_refused(read_npz(&file), "overlap");
}

#[test]
fn an_archive_cut_at_any_byte_is_refused() {
    let file = write_npz(&[("a", content().0)], true).unwrap();
    (1..file.len()).for_each(|len| assert_refused(read_npz(&file[..len]), "truncated"));
}

#[test]
fn a_changed_byte_is_refused_or_changes_no_value() {
    let array = content().0;
    for compress in [false, true] {
        let file = write_npz(&[("a", array.clone())], compress).unwrap();
        for index in 0..file.len() {
            let mut changed = file.clone();
            changed[index] ^= 0x14;
            match read_npz(&changed) {
                Ok(read) => assert_same(&read[0].1, &array),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Format),
            }
        }
    }
}

#[test]
fn a_name_that_an_archive_cannot_hold_is_refused() {
    let array = content().0;
    for names in [["a", "a"], ["a", "b\0"], ["a", &"b".repeat(65_532)]] {
        assert_eq!(write_npz(&names.map(|name| (name, array.clone())), false).unwrap_err().kind(), ErrorKind::Argument);
    }
}
