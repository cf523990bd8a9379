#![no_main]

use ndlane::io::{read_npz, write_npz};
use ndlane_fuzz::{accepted, assert_same_by_name};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // A name with a NUL is read, but not written. Deflating is slow, so only some inputs get it.
    if let Some(arrays) = accepted(read_npz(file))
        && arrays.iter().all(|(name, _)| !name.contains('\0'))
    {
        assert_same_by_name(&arrays, &read_npz(&write_npz(&arrays, file.len() % 16 == 0).unwrap()).unwrap());
    }
});
