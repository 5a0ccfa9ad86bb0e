//! `--device`

use crate::support::Folder;

/// Each command that searches. The folder has the files that they name.
const COMMANDS: [&str; 7] = [
    "search points.csv -k 2",
    "search points.knn points.csv -k 2",
    "cluster points.csv --eps 2 --min-points 2",
    "eval iris --target species",
    "fit iris --target species -o other.knn",
    "predict iris.knn flower.csv",
    "explain iris.knn flower.csv",
];

fn folder() -> Folder {
    let files = [("points.csv", "x,y\n0,0\n1,1\n3,4\n9,9\n"), ("flower.csv", "5.9,3.0,5.1,1.8\n")];
    let folder = Folder::with(&files);
    folder.run("index points.csv --index kd -o points.knn");
    folder.run("fit iris --target species -o iris.knn");
    folder
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    let folder = folder();
    for command in COMMANDS {
        let error = folder.refusal(&format!("{command} --device cuda:999"));
        assert!(error.contains("cannot search on the GPU"), "{command}: {error}");
    }
    let error = folder.refusal("search points.csv -k 2 --index kd --device cuda");
    assert!(error.contains("no trees"), "{error}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_prints_the_processors_answers() {
    let folder = folder();
    for command in COMMANDS.iter().filter(|command| !command.starts_with("fit")) {
        assert_eq!(folder.run(&format!("{command} --device cuda")).out, folder.run(command).out);
    }
    assert!(folder.run("bench points.csv -k 2 --device cuda").out.contains("\ncuda,"));
}
