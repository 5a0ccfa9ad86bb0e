//! The tutorial's commands print what it says they do.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::*;

#[test]
fn the_tutorial_is_true() {
    let (folder, mut commands) = (Folder::empty(), 0);
    let binaries = Path::new(env!("CARGO_BIN_EXE_knn")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let tutorial = std::fs::read_to_string("../../docs/tutorial.md").unwrap();
    for block in tutorial.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", session) => {
                for step in session.split("$ ").skip(1) {
                    let (command, expected) = step.split_once('\n').unwrap();
                    let mut shell = Command::new("sh");
                    shell.args(["-c", &format!("exec 2>&1; {command}")]).env("PATH", &path);
                    let printed = shell.current_dir(&folder.0).output().unwrap().stdout;
                    assert_eq!(String::from_utf8(printed).unwrap(), expected, "{command}");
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
