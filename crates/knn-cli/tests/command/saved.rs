//! Files from elsewhere: from the library, and from earlier releases.

use knn::prelude::*;

use crate::support::*;

#[test]
fn the_library_loads_the_commands_files() {
    let folder =
        Folder::with(&[("t.csv", "x,colour,y\n1.5,red,7\n2.5,red,7\n8.5,blue,9\n9.5,blue,9\n")]);
    folder.run("fit t.csv -k 1 -o m");
    let file = SavedFile::open(folder.path("m")).unwrap();
    let model = Classifier::<f64, i32>::from_file(file).unwrap();
    assert_eq!(model.feature_names().unwrap(), ["x", "colour=blue", "colour=red"]);
    assert_eq!(model.predict(&[9.0, 1.0, 0.0]).unwrap(), 9);
}

/// These were saved by the library, and have no table's columns.
#[test]
fn the_command_loads_the_librarys_files() {
    let saved =
        |name| std::fs::read(format!("../knn-rs/tests/suite/saving/version_1/{name}.knn")).unwrap();
    let folder = Folder::with(
        &["classifier", "regressor", "kd", "ball_own"].map(|name| (name, saved(name))),
    );
    let ask = |arguments, rows: &str| {
        String::from_utf8(folder.command(arguments).write_stdin(rows).output().unwrap().stdout)
            .unwrap()
    };
    assert_eq!(ask("predict classifier -", "other,Size\n1,3\n"), "row,prediction\n0,é\n");
    assert_eq!(
        column(&ask("explain classifier -", "size\n3\n"), "differs_most"),
        ["size is 4 not 3", "size is 0 not 3"]
    );
    assert_eq!(ask("predict regressor -", "0\n"), "row,prediction\n0,20.0\n");
    assert_eq!(ask("search kd - -k 1", "0,0,0\n"), "query,rank,neighbor,distance\n0,1,0,0.0\n");
    std::fs::write(folder.path("gap.csv"), "size,other\n,1\n").unwrap();
    assert!(
        folder
            .refusal("predict classifier gap.csv")
            .contains("line 2, column \"size\": there is no value")
    );
    assert_eq!(folder.json("info ball_own")["metric"], "own");
}

/// Never write these files again.
#[test]
fn files_of_format_version_1_open() {
    let folder = Folder::with(&[
        ("model", &include_bytes!("version_1/model.knn")[..]),
        ("index", include_bytes!("version_1/index.knn")),
        ("rows.csv", b"name;mass;day;colour\nnew;-9;02/03/2024;red\n"),
        ("place.csv", b"lon,lat\n2.35,48.85\n"),
    ]);
    let out = folder.run("explain model rows.csv").out;
    assert_eq!(column(&out, "neighbor"), ["bo"]);
    assert_eq!(column(&out, "differs_most"), ["day is 2024-03-01 not 2024-03-02"]);
    assert_eq!(
        column(&folder.run("search index place.csv -k 2").out, "neighbor"),
        ["Paris", "London"]
    );
}
