use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::{assert_same, names, sample};
use crate::DType;
use crate::io::{Contents, load, load_only, save};

fn new_folder(name: &str) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("ndlane-{name}-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn what_is_saved_loads_again() {
    let folder = new_folder("saved");
    let array = sample(&[4, 5], DType::Float32);
    save(folder.join("a.NPY"), &Contents::Array(array.clone())).unwrap();
    let Contents::Array(read) = load(folder.join("a.NPY")).unwrap() else { panic!() };
    assert_same(&read, &array);
    for path in ["a.npz", "a.safetensors"].map(|name| folder.join(name)) {
        save(&path, &Contents::Named(vec![("a".into(), array.t().unwrap()), ("b".into(), array.clone())])).unwrap();
        let Contents::Named(read) = load_only(&path, &["b"]).unwrap() else { panic!() };
        assert_eq!(names(&read), ["b"]);
        assert_same(&read[0].1, &array);
    }
    fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_failed_save_leaves_the_folder_as_it_was() {
    let folder = new_folder("failed");
    fs::write(folder.join("old.npy"), "the old content").unwrap();
    fs::create_dir(folder.join("folder.npy")).unwrap();
    let refused = save(folder.join("old.npy"), &Contents::Array(sample(&[1], DType::BFloat16)));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidInput);
    assert!(save(folder.join("folder.npy"), &Contents::Array(sample(&[1], DType::Int8))).is_err());
    assert_eq!(fs::read_to_string(folder.join("old.npy")).unwrap(), "the old content");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(load(folder.join("old.npy")).unwrap_err().kind(), ErrorKind::InvalidData);
    assert_eq!(load(folder.join("none.npy")).unwrap_err().kind(), ErrorKind::NotFound);
    fs::remove_dir_all(folder).unwrap();
}
