//! The one error type, and the exit statuses that scripts rely on.

use std::fmt::{self, Display};

/// How the program ends. The numbers are the exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Exit {
    Finished = 0,
    Failed = 1,
    BadInput = 2,
    CheckFailed = 3,
    Stopped = 4,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Error {
    pub exit: Exit,
    pub message: String,
    /// Every rank returns this error, so the job can end in order. Any other error aborts it.
    pub on_all_ranks: bool,
    /// A library is left in no state to be shut down, so the job is aborted all the same.
    pub must_abort: bool,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into(), on_all_ranks: false, must_abort: false }
    }

    /// Something that the user must change before a run can start.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Exit::BadInput, message)
    }

    /// Something that went wrong during a run.
    pub fn failure(message: impl Into<String>) -> Self {
        Self::new(Exit::Failed, message)
    }

    pub fn on_all_ranks(self) -> Self {
        Self { on_all_ranks: true, ..self }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns another crate's error into ours, after a phrase that says what could not be done.
pub trait Context<T> {
    fn or_input(self, what: impl Display) -> Result<T>;
    fn or_failure(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn or_input(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| Error::input(format!("{what}: {cause}")))
    }

    fn or_failure(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| Error::failure(format!("{what}: {cause}")))
    }
}

/// A suggestion to append to a message, if one of `known` is close to `word`.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lower = word.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&lower, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))) {
        Some((score, name)) if score > 0.8 => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}
