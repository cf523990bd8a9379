#![no_main]

use ndlane::io::{read_safetensors, read_safetensors_metadata, write_safetensors};
use ndlane_fuzz::{accepted, assert_same_by_name};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let metadata = accepted(read_safetensors_metadata(file));
    if let Some(arrays) = accepted(read_safetensors(file)) {
        let metadata = metadata.unwrap();
        let pairs: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        let written = write_safetensors(&arrays, &pairs).unwrap();
        assert_same_by_name(&arrays, &read_safetensors(&written).unwrap());
        assert_eq!(metadata, read_safetensors_metadata(&written).unwrap());
    }
});
