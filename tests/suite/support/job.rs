//! A run that goes on while a test interferes with it.

use super::Results;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub struct Job {
    pub(super) child: Child,
    pub(super) folder: TempDir,
}

#[track_caller]
pub fn wait_for(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never happened");
        std::thread::sleep(Duration::from_micros(500));
    }
}

/// The processes under `parent` that have none under them.
fn leaves(parent: &str) -> Vec<String> {
    let children = Command::new("pgrep").args(["-P", parent]).output().unwrap().stdout;
    match String::from_utf8(children).unwrap() {
        none if none.is_empty() => vec![parent.to_owned()],
        children => children.lines().flat_map(leaves).collect(),
    }
}

impl Job {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join("out").join(name)
    }

    pub fn is_writing(&self) -> bool {
        let mut files = std::fs::read_dir(self.path("")).unwrap().flatten();
        files.any(|file| file.file_name().to_string_lossy().ends_with(".h5.partial"))
    }

    /// The process ids of its ranks.
    pub fn ranks(&self) -> Vec<String> {
        leaves(&self.child.id().to_string())
    }

    pub fn wait(self) -> Results {
        Results::new(self.child.wait_with_output().unwrap(), self.folder)
    }
}

pub fn signal(name: &str, processes: &[String]) {
    assert!(Command::new("kill").args(["-s", name]).args(processes).status().unwrap().success());
}
