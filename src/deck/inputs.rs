//! The files that a deck names. A run keeps copies of them beside its own deck.

use super::schema::Deck;
use indexmap::IndexMap;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The folder of the copies, within a run's.
pub const FOLDER: &str = "inputs";
const MOST_BYTES: u64 = 256 << 20;

pub struct Inputs {
    /// The deck's folder, or `None` for a built-in deck.
    base: Option<PathBuf>,
    read: RefCell<IndexMap<String, Rc<[u8]>>>,
}

impl Inputs {
    pub fn new(base: Option<PathBuf>) -> Self {
        Self { base, read: RefCell::default() }
    }

    pub fn read(&self, path: &str) -> Result<Rc<[u8]>, String> {
        if let Some(bytes) = self.read.borrow().get(path) {
            return Ok(bytes.clone());
        }
        let bytes: Rc<[u8]> = match super::builtin::file(path).filter(|_| self.base.is_none()) {
            Some(embedded) => embedded.into(),
            None => {
                super::read_at_most(&self.base.clone().unwrap_or_default().join(path), MOST_BYTES)
                    .map_err(|error| error.message)?
                    .into()
            }
        };
        self.read.borrow_mut().insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }

    /// Points `deck` at copies of the files read, and returns each copy's path and contents.
    pub fn relocate(self, deck: &mut Deck) -> Vec<(String, Rc<[u8]>)> {
        let mut copies: IndexMap<String, Rc<[u8]>> = IndexMap::new();
        let mut new_paths = IndexMap::new();
        for (number, (path, bytes)) in self.read.into_inner().into_iter().enumerate() {
            let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
            let mut candidates = std::iter::successors(Some(name.into_owned()), |name| {
                Some(format!("{number}_{name}"))
            });
            let copy = candidates.find_map(|name| {
                Some(format!("{FOLDER}/{name}")).filter(|copy| !copies.contains_key(copy))
            });
            let copy = copy.expect("some name is free");
            copies.insert(copy.clone(), bytes);
            new_paths.insert(path, copy);
        }
        for path in deck.named_files() {
            path.clone_from(&new_paths[path.as_str()]);
        }
        copies.into_iter().collect()
    }
}

/// The copies that a run's own deck names, which are the only files of [`FOLDER`] that it wrote.
pub fn copies_named_in(deck: &str) -> Vec<String> {
    let mut deck: Deck = toml::from_str(deck).unwrap_or_default();
    deck.named_files()
        .map(|path| path.clone())
        .filter(|path| Path::new(path).parent() == Some(Path::new(FOLDER)))
        .collect()
}
