//! An error is one line with its cause and remedy, and spoils nothing.

use crate::support::*;

#[test]
fn each_mistake_is_one_line_that_names_its_cause() {
    let folder = Folder::with(&[
        ("t.csv", "x,y,kind\n1.5,200.5,a\n2.5,3.5,a\n8.5,1.5,b\n95.5,4.5,b\n"),
        ("bare.csv", "x,y\n1,2\n"),
        ("huge.csv", "x,y\n1.5,2.5\n1e200,2.5\n"),
        ("empty.csv", ""),
    ]);
    folder.run("fit t.csv -o m");
    folder.run("fit t.csv --target y -o r");
    folder.run("index t.csv -o i");
    for (arguments, cause) in [
        ("eval absent.csv", "absent.csv: No such file"),
        ("eval empty.csv", "empty.csv: there are no rows"),
        (
            "eval t.csv --target knid",
            "there is no column \"knid\": the columns are \"x\", \"y\", \"kind\"",
        ),
        ("eval t.csv --loo", "or use --folds"),
        ("eval t.csv", "the number of folds is 5 for 4 rows"),
        ("eval t.csv --test-size 1.5", "1.5 of 4 rows"),
        ("eval t.csv --test bare.csv", "bare.csv: there is no column \"kind\" to score against"),
        ("fit t.csv -k 4 -o new", "4 rows to learn from are too few for k = 4"),
        ("fit t.csv -o t.csv", "that is the data itself"),
        ("fit t.csv -o no/new", "its folder does not exist"),
        ("fit t.csv --metric haversine -o new", "line 5, column \"x\": 95.5 is no latitude"),
        ("fit iris --metric jaccard --scale standard -o new", "would change which values are 0"),
        ("fit iris --metric haversine -o new", "name the two in --features"),
        ("predict t.csv m", "t.csv: the file is not a saved knn index or model"),
        ("predict i t.csv", "i: the file holds an index, not a model"),
        ("predict r t.csv --proba", "leave out --proba"),
        ("search m -k 1", "m: the file holds a classifier, not an index"),
        ("search i -k 1 --metric cosine", "give them to `knn index`"),
        ("search i -k 1 --id x", "give them to `knn index`"),
        ("eval diabetes --test-size 0.001", "R² needs at least 2 rows"),
        ("search i -k 4", "k is 4, but each point has only 3 others"),
        ("search i --radius -1", "the radius is -1"),
        ("search huge.csv -k 1", "huge.csv, line 3, column \"x\": 1e200 is too large"),
        ("cluster t.csv --eps -1", "eps is -1"),
        ("plot t.csv --x x --y kind -o new.svg", "neither the target"),
        ("plot t.csv --x x --y y -o new.jpg", "jpg"),
    ] {
        let message = folder.refusal(arguments);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 7);
}

#[test]
fn a_failed_fit_leaves_the_old_model() {
    let folder = Folder::with(&[("bad.csv", "x,y\n1.5,a\n")]);
    folder.run("fit iris -o m");
    folder.refusal("fit bad.csv -o m");
    assert_eq!(folder.json("info m")["rows"], 150);
}

#[test]
fn an_unknown_instruction_set_is_refused() {
    let message = "error: KNN_SIMD is mmx, but must be avx512, avx2, neon or baseline\n";
    Folder::empty().command("demo").env("KNN_SIMD", "mmx").assert().failure().stderr(message);
}
