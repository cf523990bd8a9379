#![no_main]

use ndlane::io::{read_npy, write_npy};
use ndlane_fuzz::{accepted, assert_same};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(array) = accepted(read_npy(file)) {
        assert_same(&array, &read_npy(&write_npy(&array).unwrap()).unwrap());
    }
});
