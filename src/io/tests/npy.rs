use super::{assert_refused, assert_same, npy_file, plain_npy, sample};
use crate::io::{read_npy, write_npy};
use crate::testing::test;
use crate::{DType, ErrorKind, Order, Slice};

#[test]
fn every_dtype_and_rank_survives_a_round_trip() {
    for &dtype in DType::ALL.iter().filter(|&&dtype| dtype != DType::BFloat16) {
        for shape in [&[][..], &[0], &[3, 0, 2], &[5], &[2, 3, 4], &[1; 32]] {
            let array = sample(shape, dtype);
            assert_same(&read_npy(&write_npy(&array).unwrap()).unwrap(), &array);
        }
    }
}

#[test]
fn the_header_is_spelled_and_padded_as_numpy_does() {
    let header = format!("{:117}\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }");
    assert_eq!(write_npy(&sample(&[2], DType::UInt8)).unwrap(), npy_file(&header, &[0, 1]));
}

#[test]
fn fortran_order_is_read_and_written() {
    let array = read_npy(&npy_file("{'descr':'|u1','fortran_order':True,'shape':(2,3)}", &[1, 2, 3, 4, 5, 6])).unwrap();
    assert_eq!(array.to_vec::<u8>().unwrap(), [1, 3, 5, 2, 4, 6]);
    let again = read_npy(&write_npy(&array).unwrap()).unwrap();
    assert_eq!(again.order(), Order::F);
    assert_same(&again, &array);
}

#[test]
fn a_view_is_written_by_its_indices() {
    for spec in ["::-1, 1::2", "1:", "2, 3", ":, 1"] {
        let view = sample(&[3, 4], DType::Int16).slice(&Slice::parse(spec).unwrap()).unwrap();
        assert_same(&read_npy(&write_npy(&view).unwrap()).unwrap(), &view);
    }
}

#[test]
fn later_versions_have_four_bytes_of_length() {
    let header = format!("{{'descr': '<i2', 'fortran_order': False, 'shape': (1,)}}{}\n", " ".repeat(70_000));
    let file = |major| {
        [b"\x93NUMPY", &[major, 0][..], &(header.len() as u32).to_le_bytes(), header.as_bytes(), &[7, 1]].concat()
    };
    assert_eq!(read_npy(&file(2)).unwrap().to_vec::<i16>().unwrap(), [263]);
    assert_eq!(read_npy(&file(3)).unwrap().to_vec::<i16>().unwrap(), [263]);
    assert_refused(read_npy(&file(4)), "version 4.0");
}

#[test]
fn big_endian_elements_are_swapped() {
    for (descr, dtype) in
        [("'>u1'", DType::UInt8), ("'>f2'", DType::Float16), ("'>i4'", DType::Int32), ("'>d'", DType::Float64)]
    {
        let array = sample(&[20_001], dtype);
        let mut data = array.tobytes(Order::C).unwrap();
        data.chunks_mut(dtype.itemsize()).for_each(<[u8]>::reverse);
        assert_same(&read_npy(&plain_npy(descr, "(20001,)", &data)).unwrap(), &array);
    }
}

#[test]
fn other_spellings_of_a_header_read_alike() {
    let expected = sample(&[2, 3], DType::UInt16);
    for header in [
        "{'shape':(2,3),'fortran_order':False,'descr':'<u2'}",
        "{\"descr\": \"=u2\", \"fortran_order\": False, \"shape\": (2, 3,)}     \n",
        "{u'descr': u'u2', u'fortran_order': False, u'shape': (2L, 3L), }\n",
        " {\n\t'descr' : 'uint16' ,\r\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) } ",
        "{'descr': '<H', 'fortran_order': False, 'shape': (2, 3)}",
    ] {
        assert_same(&read_npy(&npy_file(header, &expected.tobytes(Order::C).unwrap())).unwrap(), &expected);
    }
}

#[test]
fn a_file_cut_at_any_byte_is_refused() {
    let file = write_npy(&sample(&[2, 3], DType::Float32)).unwrap();
    assert_refused(read_npy(&[]), "empty");
    (1..file.len()).for_each(|len| assert_refused(read_npy(&file[..len]), "truncated"));
}

#[test]
fn surplus_data_is_refused_unless_it_is_another_array() {
    assert_refused(
        read_npy(&plain_npy("'|u1'", "(2,)", &[1, 2, 3])),
        "more data than the 2 bytes of shape [2] of uint8",
    );
    let [first, second] = [2, 5].map(|len| sample(&[len], DType::Int8));
    assert_same(&read_npy(&[write_npy(&first).unwrap(), write_npy(&second).unwrap()].concat()).unwrap(), &first);
}

#[test]
fn a_shape_that_cannot_be_is_refused() {
    for (shape, cause) in [
        ("(4294967296, 4294967296)", "[4294967296, 4294967296] is past the limit"),
        ("(4294967297,)", "past the limit"),
        ("(0, 4294967296)", "past the limit"),
        ("(18446744073709551617,)", "overflows"),
        ("(2000000000,)", "takes 16000000000 bytes, and only 8 are there"),
        ("(-1,)", "a whole number"),
        ("(1.0,)", "malformed"),
        (&format!("({})", "1,".repeat(33)), "32 axes"),
    ] {
        assert_refused(read_npy(&plain_npy("'<f8'", shape, &[0; 8])), cause);
    }
}

#[test]
fn a_dtype_that_we_lack_is_named() {
    for (descr, cause) in [
        ("'<c16'", "'<c16' (complex"),
        ("'<U5'", "strings"),
        ("'|S3'", "strings"),
        ("'|O'", "pickled"),
        ("'<M8[ns]'", "datetimes"),
        ("'<f16'", "long doubles"),
        ("'<V2'", "bfloat16"),
        ("[('x', '<f4')]", "records"),
        ("''", "unknown"),
        ("__import__('os')", "expected a string"),
    ] {
        assert_refused(read_npy(&plain_npy(descr, "()", &[0; 16])), cause);
    }
}

#[test]
fn a_header_has_each_of_its_keys_once() {
    assert_refused(read_npy(&npy_file("{'descr': '|u1', 'shape': ()}", &[0])), "lacks the key 'fortran_order'");
    assert_refused(read_npy(&npy_file("{'shape': (), 'shape': ()}", &[0])), "'shape' twice");
    assert_refused(read_npy(&npy_file("{'\x1b[2J': 1}", &[0])), "unknown key '\u{fffd}[2J'");
    let cut_letter = format!("{{'é{}€€': 1}}", "a".repeat(74));
    assert_refused(read_npy(&npy_file(&cut_letter, &[0])), &format!("'é{}€\u{fffd}…'", "a".repeat(74)));
}

#[test]
fn a_header_past_the_limit_is_refused_unread() {
    assert_refused(read_npy(b"\x93NUMPY\x02\x00\x01\x00\x10\x00{"), "1048577 bytes is past the limit");
}

#[test]
fn another_kind_of_file_is_named() {
    assert_refused(read_npy(b"\xef\xbb\xbf\n<!DOCTYPE html><p>Sign in"), "an HTML page, not a .npy file");
    assert_refused(read_npy(b"version https://git-lfs.github.com/spec/v1"), "Git LFS");
    assert_refused(read_npy(b"PK\x03\x04\x14\0\0\0\0\0\0\0"), "an .npz archive, not a .npy file");
    assert_refused(read_npy(b"1,2,3\n4,5,6\n"), "starts with the bytes 312c322c330a342c");
}

#[test]
fn bfloat16_is_sent_to_a_cast_or_to_safetensors() {
    let error = write_npy(&sample(&[1], DType::BFloat16)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DType);
    assert!(error.cause().contains("cast") && error.cause().contains("safetensors"));
}
