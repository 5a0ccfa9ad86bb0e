//! The command, as a user runs it.

use assert_cmd::cargo::cargo_bin_cmd;

#[test]
fn demo_prints_each_published_result_for_each_index() {
    let run = cargo_bin_cmd!("knn").args(["demo", "--threads", "1"]).assert().success().stderr("");
    let output = String::from_utf8_lossy(&run.get_output().stdout).into_owned();
    for result in [
        "k = 5   accuracy 0.973684210526",
        "k = 5   R² 0.189124048540",
        "k = 30  R² 0.393050696726",
        "k = 18  R² 0.354862373678",
        "k = 6   class 0, by 4 to 2 votes\n         5: 0.61488956  0: 1.68887448",
    ] {
        for index in ["brute", "kd   ", "ball "] {
            assert!(output.contains(&format!("{index}  {result}")), "{output}");
        }
    }
}

#[test]
fn an_error_is_one_line_and_a_failing_status() {
    let message = "error: KNN_SIMD is mmx, but must be avx512, avx2, neon or baseline\n";
    cargo_bin_cmd!("knn").arg("demo").env("KNN_SIMD", "mmx").assert().failure().stderr(message);
}
