//! Saving replaces a file whole or not at all.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use knn::prelude::*;

use crate::support::*;

const PATH_VARIABLE: &str = "KNN_TEST_SAVE_TO";

fn index(len: usize) -> Index<f64> {
    Index::new(table(len, 2, |row, _| (len + row) as f64), Euclidean).unwrap()
}

/// Saves a large index over a small one, in a process that can write no file beyond 16 blocks.
/// Reaching that kills it, unless `setup` has it ignore the signal and get an error instead.
fn save_under_a_size_limit(
    test: &str,
    setup: &str,
) -> (std::process::Output, Vec<std::ffi::OsString>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("index.knn");
    index(3).save(&path).unwrap();
    let script = format!("ulimit -c 0; ulimit -f 16; {setup} exec \"$0\" --nocapture {test}");
    let mut child = Command::new("sh");
    child.args(["-c", &script]).arg(std::env::current_exe().unwrap()).env(PATH_VARIABLE, &path);
    let output = child.output().unwrap();
    assert_eq!(Index::<f64>::load(&path).unwrap().len(), 3);
    (output, std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect())
}

/// In such a process, does the saving.
fn is_child() -> bool {
    let path = std::env::var_os(PATH_VARIABLE);
    path.inspect(|path| println!("{}", refusal(index(50_000).save(path)))).is_some()
}

#[test]
fn the_old_file_is_whole_if_saving_is_killed() {
    if !is_child() {
        let (output, _) = save_under_a_size_limit("if_saving_is_killed", "");
        assert_eq!(output.status.code(), None, "{output:?}");
    }
}

#[test]
fn the_old_file_is_whole_if_there_is_no_room() {
    if !is_child() {
        let (output, files) = save_under_a_size_limit("if_there_is_no_room", "trap '' XFSZ;");
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("index.knn: File too large"),
            "{output:?}"
        );
        assert_eq!(files, ["index.knn"]);
    }
}

#[test]
fn a_mapped_index_goes_on_with_the_old_contents() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("index.knn");
    index(90_000).save(&path).unwrap();
    let mapped = Index::<f64>::from_file(SavedFile::map_unverified(&path).unwrap()).unwrap();
    index(5).save(&path).unwrap();
    assert_eq!(mapped.points().unwrap(), index(90_000).points().unwrap());
    assert_eq!(Index::<f64>::load_mapped(&path).unwrap().len(), 5);
    // Even over the file that it is itself mapped from.
    Index::<f64>::load_mapped(&path).unwrap().save(&path).unwrap();
    assert_eq!(Index::<f64>::load(&path).unwrap().len(), 5);
}

#[test]
fn threads_search_and_load_whole_indexes_while_the_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (path, sizes) = (folder.path().join("index.knn"), [150_000, 700]);
    index(sizes[0]).save(&path).unwrap();
    let (first, is_done) = (Index::<f64>::load_mapped(&path).unwrap(), AtomicBool::new(false));
    let check = |index: &Index<f64>| {
        let found = index.nearest_batch(&[[(index.len() + 600) as f64; 2]; 50], 1).unwrap();
        assert!(found.iter().all(|found| found == [Neighbor { row: 600, distance: 0.0 }]));
    };
    std::thread::scope(|scope| {
        for load in [Index::load, Index::load_mapped].repeat(3) {
            let (first, path, is_done) = (&first, &path, &is_done);
            scope.spawn(move || {
                while !is_done.load(Relaxed) {
                    check(first);
                    check(&load(path).unwrap());
                }
            });
        }
        let saved = sizes.repeat(5).into_iter().try_for_each(|len| index(len).save(&path));
        is_done.store(true, Relaxed);
        saved.unwrap();
    });
}

#[test]
fn saving_follows_a_link_and_replaces_only_files() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real.knn", "link.knn"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink(Path::new("real.knn"), &link).unwrap();
    index(3).save(&link).unwrap();
    index(4).save(&link).unwrap();
    assert!(link.is_symlink() && Index::<f64>::load(&real).unwrap().len() == 4);
    assert!(refusal(index(3).save(folder.path())).ends_with("is not a regular file"));
}
