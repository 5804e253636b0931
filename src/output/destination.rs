//! Where a run's files go and what it starts from, with care not to lose an earlier run's.

use super::folder::{self, Folder, Numbered};
use super::{Check, StoredSummary, checkpoint, tables};
use crate::deck::{Fingerprint, inputs};
use crate::error::{Context, Error, Exit, Result};
use crate::problem::{Problem, Walls};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// What the command line says about earlier results.
#[derive(Clone, Default, PartialEq)]
pub enum Start {
    #[default]
    Fresh,
    Overwrite,
    Resume,
    /// From this checkpoint, or from the newest whole one of this folder.
    Restart(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub enum Origin {
    InitialState,
    /// The first of these that is whole.
    Checkpoints(Vec<PathBuf>),
    /// The run has finished already.
    Nothing {
        warnings: Vec<String>,
    },
}

/// Only the first rank calls its methods.
pub struct Destination {
    /// Without one, a run takes the next free `output/NAME-001`.
    folder: Option<Folder>,
    is_named: bool,
    start: Start,
    lock: Option<File>,
    /// In place of `clover.out` in the working directory.
    clover_out: Option<String>,
}

impl Destination {
    pub fn new(folder: Option<PathBuf>, start: Start) -> Self {
        let is_named = folder.is_some();
        let folder = match (folder, &start) {
            (None, Start::Restart(path)) => Some(Folder::of(path)),
            (folder, _) => folder.map(Folder),
        };
        Self { folder, is_named, start, lock: None, clover_out: None }
    }

    pub fn with_clover_out(self, clover_out: Option<String>) -> Self {
        Self { clover_out, ..self }
    }

    /// A name for it asks for one, whatever the deck.
    pub(super) fn names_clover_out(&self) -> bool {
        self.clover_out.is_some()
    }

    /// Those of the run that this one goes on from. [`Self::inspect`] tells of any fault in that.
    pub fn earlier_walls(&self) -> Option<Walls> {
        let of_checkpoints = |paths: Vec<PathBuf>| {
            paths
                .iter()
                .find_map(|path| checkpoint::read_header(path).ok())
                .map(|header| header.fingerprint)
        };
        let folder = self.folder.as_ref()?;
        let earlier = match &self.start {
            Start::Fresh | Start::Overwrite => None,
            Start::Resume => Fingerprint::stored_in(&folder.0, folder::DECK)
                .or_else(|| of_checkpoints(checkpoints(folder).ok()?)),
            Start::Restart(path) if path.is_file() => of_checkpoints(vec![path.clone()]),
            Start::Restart(path) => of_checkpoints(checkpoints(&Folder(path.clone())).ok()?),
        };
        earlier?.walls()
    }

    /// Finds what the run starts from, or refuses it, without changing anything.
    pub fn inspect(&mut self, problem: &Problem) -> Result<Origin> {
        let Some(folder) = &self.folder else { return Ok(Origin::InitialState) };
        if folder.0.to_str().is_none() {
            return Err(Error::input(format!("the path {} is not UTF-8", folder.0.display())));
        }
        if self.lock.is_none() && folder.has_lock() {
            self.lock = Some(folder.lock()?);
        }
        let held = earlier_results(folder, problem)?;
        let is_a_runs = folder.has_lock() || folder.join(folder::HISTORY).exists();
        let is_an_input = |name: &&String| *name == folder::DECK || name.contains('/');
        if let Some(name) = held.iter().find(is_an_input).filter(|_| !is_a_runs) {
            return Err(Error::input(format!(
                "{} holds a {name} that no run wrote, and this one would replace it; choose \
                 another --output",
                folder.0.display()
            )));
        }
        if matches!(self.start, Start::Resume | Start::Restart(_))
            && let Some(earlier) = Fingerprint::stored_in(&folder.0, folder::DECK)
        {
            Fingerprint::of(problem).check_against(&earlier, &folder.0)?;
        }
        match &self.start {
            Start::Fresh if !held.is_empty() => Err(Error::input(format!(
                "{} already holds results ({}); choose another --output, or pass --overwrite or \
                 --resume",
                folder.0.display(),
                held[0],
            ))),
            Start::Fresh | Start::Overwrite => Ok(Origin::InitialState),
            Start::Resume => resumed(folder, problem),
            Start::Restart(path) if path.is_file() => Ok(Origin::Checkpoints(vec![path.clone()])),
            Start::Restart(path) => match checkpoints(&Folder(path.clone()))? {
                none if none.is_empty() => Err(Error::input(format!(
                    "--restart: {} is not a checkpoint, nor a folder that holds one",
                    path.display()
                ))),
                some => Ok(Origin::Checkpoints(some)),
            },
        }
    }

    /// Makes the folder ready, and this run's alone. A run that is not continued starts it afresh.
    pub(super) fn claim(&mut self, problem: &Problem, is_continued: bool) -> Result<Folder> {
        let folder = match &self.folder {
            Some(folder) => folder.clone(),
            None => next_free_folder(&problem.name)?,
        };
        folder.create()?;
        if self.lock.is_none() {
            self.lock = Some(folder.lock()?);
            if !matches!(self.inspect(problem)?, Origin::InitialState) && !is_continued {
                let folder = folder.0.display();
                return Err(Error::input(format!(
                    "another run has just used {folder}; start again"
                )));
            }
        }
        folder.remove_partial_files()?;
        let stale = match is_continued {
            true => [folder::SUMMARY, folder::PROFILE].map(str::to_owned).to_vec(),
            false => earlier_results(&folder, problem)?,
        };
        stale.iter().try_for_each(|name| folder.remove(name)).map(|()| folder)
    }

    /// Where clover.out goes. CloverLeaf's scripts look in the working directory, so an earlier
    /// one there is kept under another name.
    pub(super) fn clover_out(&self, mut note: impl FnMut(&str)) -> Result<PathBuf> {
        let name = self.clover_out.as_deref().unwrap_or(folder::CLOVER_OUT);
        let own = self.folder.as_ref().map(|folder| folder.join(name));
        if let Some(own) = own.filter(|own| self.is_named || own.exists()) {
            return Ok(own);
        }
        // A name that was given may be a device's, or a link such as /dev/stdout.
        let path = Path::new(name);
        let is_earlier = path.is_file() && !(self.names_clover_out() && path.is_symlink());
        if is_earlier && self.start != Start::Overwrite {
            let kept = Folder(PathBuf::new()).set_aside(name)?;
            note(&format!("the earlier {name} is now {}", kept.display()));
            if matches!(self.start, Start::Restart(_)) {
                fs::copy(kept, name).or_input(format_args!("cannot go on with {name}"))?;
            }
        }
        Ok(name.into())
    }
}

fn resumed(folder: &Folder, problem: &Problem) -> Result<Origin> {
    let summary = StoredSummary::open(&folder.join(folder::SUMMARY)).ok();
    let finished = summary.and_then(|summary| Some((summary.end()?, summary)));
    match (finished, checkpoints(folder)?) {
        (Some(((steps, time), summary)), _)
            if summary.has_settled(problem.loads.steady) || problem.timing.is_over(steps, time) =>
        {
            let overrun = problem.timing.overrun(steps, time);
            let checks = Check::all(problem, &summary.json);
            if let Some(check @ Check { name, .. }) = checks.iter().find(|check| !check.passed) {
                let mut message =
                    format!("the run has finished, with {name:?} not as expected: {check}");
                message.extend(overrun.map(|overrun| format!("\nAlso, {overrun}")));
                return Err(Error::new(Exit::CheckFailed, message));
            }
            let mut warnings = tables::gaps(folder, problem, steps);
            warnings.extend(overrun);
            warnings.extend(lost_input_warning(folder));
            Ok(Origin::Nothing { warnings })
        }
        (_, some) if !some.is_empty() => Ok(Origin::Checkpoints(some)),
        (None, _) => Ok(Origin::InitialState),
        (Some(_), _) => Err(Error::input(format!(
            "{} holds a run that finished earlier, and no checkpoint to go on from; choose \
             another --output, or pass --overwrite",
            folder.0.display()
        ))),
    }
}

/// No checkpoint of a finished run is read, so only its copies can show a change to the physics.
fn lost_input_warning(folder: &Folder) -> Option<String> {
    let deck = fs::read_to_string(folder.join(folder::DECK)).unwrap_or_default();
    let names = inputs::copies_named_in(&deck).into_iter().chain([folder::DECK.to_owned()]);
    let lost = names.map(|name| folder.join(&name)).find(|path| !path.exists())?;
    Some(format!("{} is gone, so this deck has not been checked against it", lost.display()))
}

/// Newest first.
fn checkpoints(folder: &Folder) -> Result<Vec<PathBuf>> {
    Ok(folder.paths(Numbered::Checkpoint)?.into_iter().rev().collect())
}

fn earlier_results(folder: &Folder, problem: &Problem) -> Result<Vec<String>> {
    let deck = fs::read_to_string(folder.join(folder::DECK)).unwrap_or_default();
    let own_inputs = problem.inputs.iter().map(|(name, _)| name.clone());
    let inputs = inputs::copies_named_in(&deck).into_iter().chain(own_inputs);
    let mut names = folder.results()?;
    names.extend(inputs.filter(|name| folder.join(name).exists()));
    Ok(names)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deck::DeckText;

    #[test]
    fn a_lost_input_is_warned_of_and_the_rest_of_the_deck_is_still_checked() {
        let deck = "mesh = { cells = [40, 30, 20], max = [40, 30, 20] }\ntime.steps = 1
            state = [{ density = 1, pressure = 1 }]
            body = [{ shape = 'stl', file = 'bracket.stl', scale = 6, position = [9, 9, 5] }]";
        let problem = |setting: &str| {
            DeckText::built_in("deck", deck, false).to_problem(&[setting.to_owned()]).unwrap()
        };
        let (folder, same) = (tempfile::tempdir().unwrap(), problem("name=same"));
        let summary = r#"{ "status": "finished", "steps": 1, "time": 1 }"#;
        for (name, text) in
            [(folder::DECK, &*same.deck), (folder::SUMMARY, summary), (folder::HISTORY, "")]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut destination = Destination::new(Some(folder.path().to_owned()), Start::Resume);
        let error = destination.inspect(&problem("gas.gamma=1.5")).err().unwrap();
        assert!(error.message.starts_with("gas.gamma: is 1.5"), "{error}");

        for lost in ["inputs/bracket.stl", folder::DECK] {
            fs::remove_file(folder.path().join(lost)).ok();
            let Ok(Origin::Nothing { warnings }) = destination.inspect(&same) else {
                panic!("the run has finished");
            };
            assert!(warnings.last().unwrap().contains(&format!("{lost} is gone")));
        }
    }
}
