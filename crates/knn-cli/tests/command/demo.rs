//! `knn demo`

use crate::support::*;

#[test]
fn it_prints_each_published_result_for_each_index_and_writes_the_pictures() {
    let folder = Folder::empty();
    let Printed { out, notes } = folder.run("demo --out pictures");
    for result in [
        "k = 5   accuracy 0.973684210526",
        "k = 5   R² 0.189124048540",
        "k = 30  R² 0.393050696726",
        "k = 18  R² 0.354862373678",
        "k = 6   class 0, by 4 to 2 votes\n         5: 0.61488956  0: 1.68887448",
    ] {
        for index in ["brute", "kd   ", "ball "] {
            assert!(out.contains(&format!("{index}  {result}")), "{out}");
        }
    }
    assert_eq!((notes.len(), std::fs::read_dir(folder.path("pictures")).unwrap().count()), (0, 8));
    let regions = std::fs::read_to_string(folder.path("pictures/iris-regions.svg")).unwrap();
    assert!(
        ["petal length (cm)", "petal width (cm)", "virginica"]
            .iter()
            .all(|text| regions.contains(text))
    );
    assert!(std::fs::read(folder.path("pictures/ten-points.png")).unwrap().starts_with(b"\x89PNG"));
}
