//! A folder to run the command in.

use std::process::Output;

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

pub(crate) struct Folder(pub(crate) tempfile::TempDir);

/// What a successful run printed.
pub(crate) struct Printed {
    pub(crate) out: String,
    pub(crate) notes: String,
}

impl Folder {
    pub(crate) fn with<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    pub(crate) fn empty() -> Self {
        Self::with::<&str>(&[])
    }

    pub(crate) fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = cargo_bin_cmd!("knn");
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str) -> Printed {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [out, notes] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{arguments}: {notes}");
        Printed { out, notes }
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).out).unwrap()
    }

    /// The one line of the error that this must end in, having printed no result.
    #[track_caller]
    pub(crate) fn refusal(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let messages = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && stdout.is_empty(), "{arguments}: {status} {messages}");
        let lines: Vec<_> = messages.lines().filter(|line| !line.starts_with("note: ")).collect();
        assert!(lines.len() == 1 && lines[0].starts_with("error: "), "{messages}");
        lines[0].to_owned()
    }
}

/// A header, and `count` rows.
pub(crate) fn generate(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, number| text + &row(number) + "\n")
}

/// Looks random, from 0 to 1.
pub(crate) fn noise(row: usize, column: usize) -> f64 {
    ((row as f64 * 12.9898 + column as f64 * 78.233).sin() * 43758.5453).rem_euclid(1.0)
}

/// The cells of one column of plain CSV.
pub(crate) fn column(csv: &str, name: &str) -> Vec<String> {
    let mut lines = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let place = lines.next().unwrap().iter().position(|&cell| cell == name).unwrap();
    lines.map(|cells| cells[place].to_owned()).collect()
}
