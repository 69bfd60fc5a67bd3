//! `convert --to brat` into a directory that exists.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::scratch::Scratch;

const CONVERT: &str = "convert new.conll --to brat -o review";

/// A directory with an edited corpus of two documents, and files that belong to no corpus.
fn prepare_directory() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("new.conll", "Rome B-LOC\n")
        .write("review/document-1.txt", "Ada\n")
        .write("review/document-1.ann", "T1\tPER 0 3\tAda\n")
        .write("review/other.txt", "Bo\n")
        .write("review/other.ann", "T1\tPER 0 2\tBo\n")
        .write("review/annotation.conf", "[entities]\n")
        .write("review/notes.txt", "to do\n")
        .write("review/archive/kept.ann", "");
    scratch
}

/// The contents of each file by its path below `directory`. A subdirectory has an entry too.
fn read_tree(directory: &Path) -> BTreeMap<String, String> {
    let mut tree = BTreeMap::new();
    for entry in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        if path.is_dir() {
            let children = read_tree(&path).into_iter();
            tree.extend(children.map(|(child, contents)| (format!("{name}/{child}"), contents)));
        }
        tree.insert(name, fs::read_to_string(path).unwrap_or_default());
    }
    tree
}

#[test]
fn only_a_new_or_empty_directory_is_written_by_default() {
    let scratch = prepare_directory();
    let before = read_tree(&scratch.path(""));
    scratch
        .run(CONVERT)
        .expect_failure(2, &["review is not empty", "--replace"]);
    assert_eq!(read_tree(&scratch.path("")), before);
    scratch.write("unrelated/README", "");
    scratch
        .run("convert new.conll --to brat -o unrelated")
        .expect_failure(2, &["README"]);
    scratch
        .run("convert new.conll --to brat -o new.conll")
        .expect_failure(3, &["new.conll"]);
    scratch
        .run("convert new.conll --replace")
        .expect_failure(2, &["--to brat"]);

    fs::create_dir(scratch.path("empty")).unwrap();
    for name in ["empty", "new/nested"] {
        scratch
            .run(&format!("convert new.conll --to brat -o {name}"))
            .expect_success();
        let names = Vec::from_iter(read_tree(&scratch.path(name)).into_keys());
        assert_eq!(names, ["document-1.ann", "document-1.txt"]);
    }
}

#[test]
fn replace_deletes_the_earlier_corpus_and_nothing_else() {
    let scratch = prepare_directory();
    let mut expected = read_tree(&scratch.path("review"));
    expected.retain(|name, _| !name.starts_with("other."));
    expected.insert("document-1.txt".into(), "Rome\n".into());
    expected.insert("document-1.ann".into(), "T1\tLOC 0 4\tRome\n".into());
    scratch
        .run(&format!("{CONVERT} --replace"))
        .expect_success();
    assert_eq!(read_tree(&scratch.path("review")), expected);
}

#[test]
fn replace_deletes_neither_the_input_nor_a_directory() {
    let scratch = prepare_directory();
    scratch
        .write("untyped.conll", "Rome B\n")
        .write("nested/document-1.txt/file", "kept")
        .write("own/document-1.txt", "Rome B-LOC\n");
    let before = read_tree(&scratch.path(""));
    for (arguments, code, message) in [
        ("review -o review/", 2, "both input and output"),
        ("review/other.ann -o review", 2, "both input and output"),
        ("own/document-1.txt -o own", 2, "both input and output"),
        ("new.conll -o nested", 3, "document-1.txt"),
        ("untyped.conll -o review", 1, "brat needs a name"),
    ] {
        scratch
            .run(&format!("convert --to brat --replace {arguments}"))
            .expect_failure(code, &[message]);
        assert_eq!(read_tree(&scratch.path("")), before, "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_directory_as_it_was() {
    let scratch = prepare_directory();
    let long_document = "word O\n\n".repeat(1_000);
    scratch.write(
        "new.conll",
        format!("Rome B-LOC\n\n-DOCSTART- O\n\n{long_document}"),
    );
    let before = read_tree(&scratch.path(""));
    for output in ["review --replace", "absent"] {
        let script =
            format!("trap '' XFSZ; ulimit -f 1; \"$0\" convert new.conll --to brat -o {output}");
        scratch
            .run_shell(&script)
            .expect_failure(3, &["document-2.txt", "too large"]);
        assert_eq!(read_tree(&scratch.path("")), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn replace_respects_permissions_and_keeps_the_targets_of_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = prepare_directory();
    let set_mode =
        |name, mode| fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(mode));
    symlink("archive/kept.ann", scratch.path("review/linked.ann")).unwrap();
    set_mode("review/document-1.txt", 0o600).unwrap();
    set_mode("review/other.ann", 0o444).unwrap();
    let replace = || scratch.run(&format!("{CONVERT} --replace"));
    replace().expect_failure(3, &["other.ann", "read-only"]);
    assert_eq!(scratch.read("review/document-1.txt"), "Ada\n");
    set_mode("review/other.ann", 0o644).unwrap();
    replace().expect_success();
    let metadata = fs::metadata(scratch.path("review/document-1.txt")).unwrap();
    assert_eq!(metadata.permissions().mode() & 0o777, 0o600);
    assert!(!scratch.path("review/linked.ann").is_symlink());
    assert!(scratch.path("review/archive/kept.ann").exists());
}
