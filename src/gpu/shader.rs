//! Assembles a shader from constants and embedded WGSL files.

use crate::error::{Error, Result};
use crate::problem::Precision;
use glam::{BVec3, DVec3, IVec3};
use wgpu::naga;

/// An embedded WGSL file.
#[derive(Clone, Copy)]
pub struct File {
    pub path: &'static str,
    pub text: &'static str,
}

/// The files `shaders/NAME.wgsl`, as an array.
macro_rules! wgsl {
    ($($name:literal),+ $(,)?) => {
        [$($crate::gpu::File {
            path: concat!("shaders/", $name, ".wgsl"),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
        }),+]
    };
}
pub(crate) use wgsl;

/// A value that can be written as a WGSL constant.
pub trait Literal {
    fn to_wgsl(&self) -> String;
}

macro_rules! literals {
    (scalars: $($scalar:ty),+; vectors: $($vector:ty => $component:ty),+) => {
        // Without a suffix a real stays abstract, and takes the precision of the code around it.
        $(impl Literal for $scalar {
            fn to_wgsl(&self) -> String {
                format!("{self:?}")
            }
        })+
        $(impl Literal for $vector {
            fn to_wgsl(&self) -> String {
                let [x, y, z] = <[$component; 3]>::from(*self).map(|component| component.to_wgsl());
                format!("vec3({x}, {y}, {z})")
            }
        })+
    };
}
literals!(scalars: bool, i32, usize, f64; vectors: BVec3 => bool, IVec3 => i32, DVec3 => f64);

#[derive(Clone, Default)]
pub struct Shader {
    constants: String,
    files: Vec<File>,
}

impl Shader {
    pub fn constant(mut self, name: &str, value: impl Literal) -> Self {
        self.constants += &format!("const {name} = {};\n", value.to_wgsl());
        self
    }

    pub fn files(mut self, files: impl IntoIterator<Item = File>) -> Self {
        self.files.extend(files);
        self
    }

    /// Parses and checks the whole source. wgpu's own errors name neither file nor cause.
    pub(super) fn assemble(&self, precision: Precision) -> Result<naga::Module> {
        let numbers = match precision {
            Precision::F64 => wgsl!["gpu/f64", "gpu/real"],
            Precision::F32 => wgsl!["gpu/f32", "gpu/real"],
        };
        let (mut source, mut starts) = (String::new(), Vec::new());
        let files = numbers.iter().chain(&self.files).map(|file| (file.path, file.text));
        for (path, text) in files.chain([("constants", &self.constants[..])]) {
            starts.push((path, source.lines().count()));
            source += text;
        }
        #[cfg(test)]
        let source = tests::miscompile(source);
        let fault = |location: Option<naga::SourceLocation>, report: String| {
            let line = location.map_or(0, |location| location.line_number as usize);
            let (path, start) =
                starts.iter().rfind(|(_, start)| *start < line).unwrap_or(&starts[0]);
            Error::failure(format!("{path}:{}: {report}", line - start))
        };
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| fault(error.location(&source), error.emit_to_string(&source)))?;
        naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::all(),
        )
        .validate(&module)
        .map_err(|error| fault(error.location(&source), error.emit_to_string(&source)))?;
        Ok(module)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use std::cell::Cell;

    thread_local! {
        static SWAP: Cell<Option<(&'static str, &'static str)>> = Cell::default();
        static HAS_SWAPPED: Cell<bool> = Cell::default();
    }

    pub(super) fn miscompile(source: String) -> String {
        let Some((right, wrong)) = SWAP.get() else { return source };
        HAS_SWAPPED.set(HAS_SWAPPED.get() || source.contains(right));
        source.replace(right, wrong)
    }

    /// Does `work` as if the compiler read `wrong` wherever a shader says `right`.
    pub fn with_miscompiled<T>(
        right: &'static str,
        wrong: &'static str,
        work: impl FnOnce() -> T,
    ) -> T {
        SWAP.set(Some((right, wrong)));
        let outcome = work();
        SWAP.set(None);
        assert!(HAS_SWAPPED.take(), "no shader says `{right}`");
        outcome
    }

    #[test]
    fn an_error_names_its_file_and_line() {
        let broken = File {
            path: "broken.wgsl",
            text: "// A comment.\nfn f() -> real { return MISSING; }\n",
        };
        let error = Shader::default()
            .constant("PRESENT", 1.5)
            .files([broken])
            .assemble(Precision::F64)
            .unwrap_err();
        assert!(
            error.message.starts_with("broken.wgsl:2: ") && error.message.contains("MISSING"),
            "{error}"
        );
    }
}
