//! Where a run's files go, and the care taken not to lose an earlier run's.

use crate::deck::inputs;
use crate::error::{Context, Error, Result};
use crate::problem::Problem;
use itertools::Itertools;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

pub const SUMMARY: &str = "summary.json";
pub const DECK: &str = "deck.toml";
pub const HISTORY: &str = "history.csv";
pub const BODIES: &str = "bodies.csv";
pub const CLOUDS: &str = "clouds.csv";
pub const SERIES: &str = "snapshots.xmf";
pub const CLOVER_OUT: &str = "clover.out";
pub const PROFILE: &str = "profile.json";
const FIXED_NAMES: &[&str] = &[SUMMARY, PROFILE, DECK, HISTORY, BODIES, CLOUDS, SERIES, CLOVER_OUT];

pub fn snapshot_name(number: usize) -> String {
    format!("snapshot_{number:05}.h5")
}

fn is_written_by_a_run(name: &str) -> bool {
    let number =
        name.strip_prefix("snapshot_").and_then(|rest| rest.strip_suffix(".h5")?.parse().ok());
    FIXED_NAMES.contains(&name) || number.is_some_and(|number| snapshot_name(number) == name)
}

/// What the command line says about the folder.
pub struct Destination {
    /// Without one, a run takes the next free `output/NAME-001`.
    pub folder: Option<PathBuf>,
    pub overwrite: bool,
}

impl Destination {
    /// Refuses a folder that holds results, without changing anything.
    pub fn check(&self, problem: &Problem) -> Result<()> {
        match (&self.folder, self.earlier_results(problem)?.first()) {
            (Some(folder), Some(found)) if !self.overwrite => Err(Error::input(format!(
                "{} already holds results ({}); choose another --output, or pass --overwrite",
                folder.display(),
                found.display(),
            ))),
            _ => Ok(()),
        }
    }

    /// Makes the folder ready for a new run.
    pub(super) fn claim(&self, problem: &Problem) -> Result<Folder> {
        let Some(folder) = &self.folder else { return next_free_folder(&problem.name) };
        self.check(problem)?;
        fs::create_dir_all(folder).or_input(format_args!("cannot create {}", folder.display()))?;
        for file in self.earlier_results(problem)? {
            fs::remove_file(&file).or_input(format_args!("cannot remove {}", file.display()))?;
        }
        Ok(Folder(folder.clone()))
    }

    fn earlier_results(&self, problem: &Problem) -> Result<Vec<PathBuf>> {
        let Some(folder) = self.folder.as_ref().filter(|folder| folder.exists()) else {
            return Ok(Vec::new());
        };
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries
            .or_input(format_args!("cannot use {} as the output folder", folder.display()))?;
        let results = entries
            .iter()
            .filter(|entry| entry.file_name().to_str().is_some_and(is_written_by_a_run));
        let earlier_inputs =
            inputs::copies_named_in(&fs::read_to_string(folder.join(DECK)).unwrap_or_default());
        let inputs =
            earlier_inputs.iter().chain(problem.inputs.iter().map(|(name, _)| name)).unique();
        let inputs = inputs.map(|name| folder.join(name)).filter(|path| path.exists());
        Ok(results.map(fs::DirEntry::path).chain(inputs).collect())
    }

    /// Where clover.out goes. CloverLeaf's scripts look in the working directory, so an earlier
    /// one there is moved aside.
    pub(super) fn clover_out(&self, note: impl FnOnce(&str)) -> Result<PathBuf> {
        let path = self.folder.clone().unwrap_or_default().join(CLOVER_OUT);
        if path.exists() && !self.overwrite {
            let kept = (1_u64..)
                .map(|number| format!("{CLOVER_OUT}.{number}"))
                .find(|name| !Path::new(name).exists());
            let kept = kept.expect("some number is free");
            fs::rename(&path, &kept).or_input(format_args!("cannot move {CLOVER_OUT} aside"))?;
            note(&format!("the earlier {CLOVER_OUT} is now {kept}"));
        }
        Ok(path)
    }
}

fn next_free_folder(name: &str) -> Result<Folder> {
    let parent = Path::new("output");
    fs::create_dir_all(parent).or_input("cannot create the folder `output`")?;
    // Creating a folder is atomic, so runs that start together take different ones.
    let mut number = 1;
    loop {
        let path = parent.join(format!("{name}-{number:03}"));
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => {
                return created
                    .or_input(format_args!("cannot create {}", path.display()))
                    .map(|()| Folder(path));
            }
        }
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn replace_json(&self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        let text =
            serde_json::to_string_pretty(value).or_failure(format_args!("cannot encode {name}"))?;
        self.replace(name, (text + "\n").as_bytes())
    }

    /// Writes a whole file, so that a reader sees the old one or the new one and never a part.
    pub fn replace(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.0.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            let anyone = std::os::unix::fs::PermissionsExt::from_mode(0o666);
            let mut file = tempfile::Builder::new().permissions(anyone).tempfile_in(&self.0)?;
            file.write_all(contents)?;
            file.persist(&path).map(drop).map_err(std::io::Error::from)
        };
        write().or_failure(format_args!("cannot write {}", path.display()))
    }
}
