//! The commands in the tutorial and the READMEs do what they say.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// What `script` prints, and whether it succeeds.
fn shell(script: &str, folder: &Folder) -> (String, bool) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_knn")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("exec 2>&1; {script}")]).env("PATH", path);
    let output = shell.current_dir(&folder.0).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.success())
}

#[test]
fn the_readmes_commands_succeed() {
    for page in ["../../README.md", "README.md"] {
        let page = std::fs::read_to_string(page).unwrap();
        let script = page.split("```").find_map(|block| block.strip_prefix("sh\nknn ")).unwrap();
        let (printed, succeeded) = shell(&format!("knn {script}"), &Folder::empty());
        assert!(succeeded && printed.contains("0,virginica"), "{printed}");
    }
}

#[test]
fn the_tutorial_is_true() {
    let (folder, mut commands) = (Folder::empty(), 0);
    let tutorial = std::fs::read_to_string("../../docs/tutorial.md").unwrap();
    for block in tutorial.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", session) => {
                for step in session.split("$ ").skip(1) {
                    let (command, expected) = step.split_once('\n').unwrap();
                    assert_eq!(shell(command, &folder).0, expected, "{command}");
                    commands += 1;
                }
            }
            (info, text) => {
                std::fs::write(folder.path(info.strip_prefix("csv ").unwrap()), text).unwrap()
            }
        }
    }
    assert!(commands >= 10);
}
