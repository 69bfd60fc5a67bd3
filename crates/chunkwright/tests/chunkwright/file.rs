//! The container of saved files.

use std::fs;
use std::io::Write;

use chunkwright::file::{AtomicFile, Fault, Format};

const FORMAT: Format = Format {
    name: "word list",
    tag: *b"TEST",
    version: 3,
};

fn decode(bytes: &[u8]) -> Result<Vec<String>, Fault> {
    FORMAT.decode(bytes)
}

#[test]
fn each_kind_of_corruption_has_its_own_error() {
    let words = vec!["liver", "héárt"];
    let bytes = FORMAT.encode(&words).unwrap();
    assert_eq!(decode(&bytes).unwrap(), words);
    for length in 0..bytes.len() {
        assert!(matches!(decode(&bytes[..length]), Err(Fault::CutOff(found)) if found == length));
    }
    assert!(matches!(
        decode(&[&bytes[..], b"\n"].concat()),
        Err(Fault::Damaged(_))
    ));
    assert!(matches!(
        decode(b"the DT O\n"),
        Err(Fault::Foreign("word list"))
    ));
    let other = Format {
        tag: *b"ELSE",
        ..FORMAT
    }
    .encode(&words)
    .unwrap();
    assert!(matches!(decode(&other), Err(Fault::OtherKind("word list"))));
    let newer = Format {
        version: 4,
        ..FORMAT
    }
    .encode(&words)
    .unwrap();
    assert!(matches!(
        decode(&newer),
        Err(Fault::Newer {
            found: 4,
            supported: 3
        })
    ));
}

#[test]
fn no_flipped_bit_goes_unnoticed() {
    let bytes = FORMAT.encode(&vec!["liver"]).unwrap();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(decode(&damaged).is_err(), "bit {bit}");
    }
}

#[test]
fn a_huge_length_with_a_valid_checksum_is_rejected() {
    for forged in [
        FORMAT.encode(&(1u64, 1u64 << 50)),
        FORMAT.encode(&(1u64 << 50)),
    ] {
        assert!(matches!(decode(&forged.unwrap()), Err(Fault::Damaged(_))));
    }
}

#[test]
fn an_unfinished_file_leaves_the_old_one_and_nothing_else() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model");
    fs::write(&path, "old").unwrap();
    for (commit, expected) in [(false, "old"), (true, "new")] {
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"new").unwrap();
        file.flush().unwrap();
        if commit {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}

#[test]
fn an_older_version_is_never_decoded_as_the_current_type() {
    let older = Format {
        version: 2,
        ..FORMAT
    };
    let bytes = older.encode(&vec!["liver"]).unwrap();
    assert!(matches!(decode(&bytes), Err(Fault::Unsupported(2))));
    let payload = FORMAT.read_payload(&bytes[..]).unwrap();
    assert_eq!(payload.version(), 2);
    assert_eq!(payload.decode::<Vec<String>>().unwrap(), ["liver"]);
}
