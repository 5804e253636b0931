//! Shows what is wrong with a deck, at the place where it was written.

use crate::error::Error;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use std::collections::HashMap;
use std::ops::Range;

/// More than this many findings of one kind would bury the first.
pub const MOST_FINDINGS: usize = 20;

/// Something wrong with the value of a dotted key, such as `state.1.radius`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub key: String,
    pub cause: String,
}

impl Fault {
    /// Names the body that the key belongs to.
    pub fn about(self, body: &str) -> Self {
        Self { cause: format!("{} (in `{body}`)", self.cause), ..self }
    }
}

/// A text that keys came from: a deck, or one `--set`.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// The bytes that set each dotted key.
    pub spans: HashMap<String, Range<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), spans: HashMap::new() }
    }

    pub fn error_at(&self, span: Range<usize>, message: &str) -> Error {
        Error::input(self.render(span, message))
    }

    /// The message, then the lines of `span` with it underlined.
    pub fn render(&self, span: Range<usize>, message: &str) -> String {
        let snippet = Snippet::source(&self.text)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span));
        let group =
            Group::with_title(Level::ERROR.no_name().primary_title(message)).element(snippet);
        Renderer::plain().render(&[group])
    }
}

/// One error for all `faults`. Later sources override earlier ones.
pub fn to_error(faults: &[Fault], sources: &[Source]) -> Error {
    let shown = faults.iter().map(|fault| describe(fault, sources)).unique().take(MOST_FINDINGS);
    Error::input(shown.collect_vec().join("\n\nerror: "))
}

pub fn describe(fault: &Fault, sources: &[Source]) -> String {
    let message = format!("{}: {}", fault.key, fault.cause);
    let enclosing_keys =
        || std::iter::successors(Some(&fault.key[..]), |key| Some(key.rsplit_once('.')?.0));
    let place = sources
        .iter()
        .rev()
        .find_map(|source| Some((source, enclosing_keys().find_map(|key| source.spans.get(key))?)));
    match place {
        Some((source, span)) => source.render(span.clone(), &message),
        None => format!("{message}\n --> {}", sources[0].name),
    }
}
