//! Reads a key's value as each kind of thing, and names the key when it is wrong.

use super::scope::{Checked, Scope};
use crate::deck::report::Fault;
use crate::deck::value::{Real, Tensor};
use crate::formula::Formula;
use glam::{DVec3, IVec3};
use std::fmt::Display;
use std::time::Duration;

/// Reals stay within this magnitude, so that a product of a few cannot overflow.
pub const LARGEST_REAL: f64 = 1e75;
pub const MOST_NAME_BYTES: usize = 200;
/// Indices are `i32`, with room for ghosts and periodic images.
const MOST_PER_AXIS: i64 = 1 << 28;

/// A key and its value, which may be missing.
pub struct Entry<'a, T> {
    scope: Scope<'a>,
    value: Option<&'a T>,
}

/// The [`Entry`] of a table's field, under the field's own name.
macro_rules! entry {
    ($scope:expr, $table:ident.$field:ident) => {
        $scope.entry(stringify!($field), $table.$field.as_ref())
    };
}
pub(crate) use entry;

impl<'a> Scope<'a> {
    pub fn entry<T>(&self, part: impl Display, value: Option<&'a T>) -> Entry<'a, T> {
        Entry { scope: self.at(part), value }
    }
}

impl<'a, T> Entry<'a, T> {
    pub fn required(&self) -> Checked<&'a T> {
        self.value.ok_or_else(|| self.scope.fault("this key is missing"))
    }

    /// What `read` makes of the value, if there is one.
    pub fn optional<R>(&self, read: impl FnOnce(&Self) -> Checked<R>) -> Checked<Option<R>> {
        self.value.map(|_| read(self)).transpose()
    }

    pub fn require(&self, holds: bool, cause: impl Display) -> Checked<()> {
        self.scope.require(holds, cause)
    }
}

impl<'a> Entry<'a, Tensor> {
    pub fn dim(&self) -> usize {
        self.scope.dim
    }

    pub fn fault(&self, cause: impl Display) -> Fault {
        self.scope.fault(cause)
    }

    /// This key, with the value that its tensor has turned out to be.
    pub fn holding<T>(&self, value: &'a T) -> Entry<'a, T> {
        Entry { scope: self.scope.clone(), value: Some(value) }
    }

    pub fn scalar(&self) -> Checked<Entry<'a, Real>> {
        let Tensor::Scalar(value) = self.required()? else {
            return Err(self.fault("needs a number here, not a list"));
        };
        Ok(self.holding(value))
    }

    pub fn list(&self) -> Checked<Entry<'a, Vec<Tensor>>> {
        let Tensor::List(values) = self.required()? else {
            return Err(self.fault("needs a list here, not a number"));
        };
        Ok(self.holding(values))
    }
}

impl<'a> Entry<'a, String> {
    /// A name that stays text in a table.
    pub fn label(&self) -> Checked<&'a str> {
        let name = self.required()?;
        self.require(
            !name.trim().is_empty()
                && name.len() <= MOST_NAME_BYTES
                && !name.contains(char::is_control),
            format_args!("needs 1 to {MOST_NAME_BYTES} bytes, and no control character"),
        )?;
        self.require(
            !name.trim_start().starts_with(['=', '+', '-', '@']),
            "cannot start with =, +, - or @, which a spreadsheet would run as a formula",
        )?;
        Ok(name)
    }
}

impl Entry<'_, Real> {
    /// Seconds, or "HH:MM:SS" with Slurm's "D-" before it if need be.
    pub fn duration(&self) -> Checked<Duration> {
        let seconds = match self.required()? {
            Real::Formula(text) if text.contains(':') => {
                let (days, clock) = text.trim().split_once('-').unwrap_or(("0", text.trim()));
                let parts = std::iter::once(days).chain(clock.split(':'));
                match parts.map(str::parse::<u32>).collect::<Result<Vec<_>, _>>().as_deref() {
                    Ok(&[days, hours, minutes, seconds]) => [hours, minutes, seconds]
                        .into_iter()
                        .zip([24.0, 60.0, 60.0])
                        .fold(f64::from(days), |sum, (part, base)| sum * base + f64::from(part)),
                    _ => return Err(self.scope.fault("needs seconds, or \"HH:MM:SS\"")),
                }
            }
            _ => self.real()?,
        };
        self.require(seconds > 0.0, "must be positive")?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }

    pub fn formula(&self, variables: &[&str]) -> Checked<Formula> {
        let formula = match self.required()? {
            Real::Number(value) => (*value).into(),
            Real::Formula(text) => Formula::parse(text, variables, self.scope.constants)
                .map_err(|cause| self.scope.fault(format!("cannot read the formula: {cause}")))?,
        };
        if let Some(value) = formula.as_constant() {
            self.require(
                value.abs() <= LARGEST_REAL,
                format_args!("is {value:e}, not a number within ±{LARGEST_REAL:e}"),
            )?;
        }
        Ok(formula)
    }

    /// A formula that, if it is a constant, is a positive one.
    pub fn positive_formula(&self, variables: &[&str]) -> Checked<Formula> {
        let formula = self.formula(variables)?;
        if let Some(value) = formula.as_constant() {
            self.require(value > 0.0, format_args!("must be positive, but is {value:?}"))?;
            self.require(
                value * LARGEST_REAL >= 1.0,
                format_args!("must be at least {:e}", 1.0 / LARGEST_REAL),
            )?;
        }
        Ok(formula)
    }

    pub fn real(&self) -> Checked<f64> {
        Ok(self.formula(&[])?.at(&[]))
    }

    pub fn positive(&self) -> Checked<f64> {
        Ok(self.positive_formula(&[])?.at(&[]))
    }

    pub fn at_least(&self, least: f64) -> Checked<f64> {
        let value = self.real()?;
        self.require(value >= least, format_args!("must be at least {least}, but is {value:?}"))
            .map(|()| value)
    }
}

impl<'a, T> Entry<'a, Vec<T>> {
    pub fn elements(&self) -> Checked<impl Iterator<Item = Entry<'a, T>>> {
        Ok(self
            .required()?
            .iter()
            .enumerate()
            .map(|(index, value)| self.scope.entry(index, Some(value))))
    }

    /// What `read` makes of each of `length` elements, then `padding` up to three.
    pub fn components<R: Clone>(
        &self,
        length: usize,
        padding: R,
        read: impl Fn(&Entry<'a, T>) -> Checked<R>,
    ) -> Checked<[R; 3]> {
        let given = self.required()?.len();
        self.require(given == length, format_args!("needs {length} entries, but has {given}"))?;
        let mut components = [(); 3].map(|()| padding.clone());
        for (component, element) in components.iter_mut().zip(self.elements()?) {
            *component = read(&element)?;
        }
        Ok(components)
    }
}

impl Entry<'_, Vec<Real>> {
    pub fn formulas(&self, variables: &[&str]) -> Checked<[Formula; 3]> {
        self.components(self.scope.dim, 0.0.into(), |component| component.formula(variables))
    }

    pub fn vector(&self) -> Checked<DVec3> {
        self.components(self.scope.dim, 0.0, Entry::real).map(DVec3::from)
    }

    pub fn direction(&self) -> Checked<DVec3> {
        self.vector()?.try_normalize().ok_or_else(|| self.scope.fault("a direction cannot be zero"))
    }
}

impl Entry<'_, Vec<i64>> {
    /// A positive count for each axis.
    pub fn counts(&self) -> Checked<IVec3> {
        let count = |entry: &Entry<i64>| {
            let count = *entry.required()?;
            entry.require(
                (1..=MOST_PER_AXIS).contains(&count),
                format_args!("must be from 1 to {MOST_PER_AXIS}, but is {count}"),
            )?;
            Ok(count as i32)
        };
        let counts = IVec3::from(self.components(self.scope.dim, 1, count)?);
        self.require(
            counts.as_dvec3().element_product() <= 2_f64.powi(40),
            "makes more than the limit of 2^40",
        )?;
        Ok(counts)
    }
}
