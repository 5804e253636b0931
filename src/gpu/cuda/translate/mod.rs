//! Writes a checked WGSL module as CUDA C++, on top of `prelude.cuh`.
//!
//! WGSL's functions share its global variables, so both become the members of a struct, `Lane`. The
//! kernel makes one for each thread, and the compiler inlines it away. What no shader of ours uses
//! has no translation, and is an error.

mod expression;
mod function;
mod types;

use crate::error::{Error, Result};
use crate::gpu::backend::Code;
use expression::Expressions;
use itertools::Itertools;
use std::fmt::Debug;
use types::Types;
use wgpu::naga::{self, AddressSpace, Binding, BuiltIn, Handle, TypeInner};

/// The kernel takes the module's buffers in turn, and then its immediates.
pub struct Translation {
    pub source: String,
    pub name: String,
    pub lanes: [u32; 3],
}

fn untranslatable(what: impl Debug) -> Error {
    Error::failure(format!("a shader uses {what:?}, which has no translation to CUDA"))
}

/// A WGSL name, with a number that keeps it apart from others and from C++'s own words.
fn identifier<T>(name: &Option<String>, handle: Handle<T>) -> String {
    // The names of WGSL's own structs have parameters.
    let name = name.as_deref().unwrap_or("value").replace(['<', ',', '>'], "_");
    format!("{}_{}", name.trim_matches('_'), handle.index())
}

pub fn to_cuda(code: &Code) -> Result<Translation> {
    let (types, module) = (Types::new(code)?, &code.module);
    let entry = &module.entry_points[0];
    let globals: Vec<_> =
        module.global_variables.iter().map(|global| Global::new(&types, global)).try_collect()?;
    let parts = |part: fn(&Global) -> Option<&String>| globals.iter().filter_map(part);
    let functions = module.functions.iter().map(|(handle, function)| {
        function::define(&types, &identifier(&function.name, handle), function, &code.info[handle])
    });
    let main = function::define(&types, "run", &entry.function, code.info.get_entry_point(0));
    let built_ins = entry.function.arguments.iter();
    let built_ins: Vec<_> =
        built_ins.map(|argument| built_in(module, argument.ty, &argument.binding)).try_collect()?;

    let [x, y, z] = entry.workgroup_size;
    let resident = code.hints.resident.map_or(String::new(), |resident| format!(", {resident}"));
    let name = format!("kernel_{}", code.name);
    let source = [
        include_str!("prelude.cuh").to_owned(),
        types.define_structs()?,
        format!("struct Lane {{\n{}", parts(|global| Some(&global.member)).join("")),
        functions.chain([main]).collect::<Result<_>>()?,
        "};".to_owned(),
        format!("extern \"C\" __global__ void __launch_bounds__({}{resident})", x * y * z),
        format!(
            "{name}({}) {{",
            parts(|global| global.buffer.as_ref())
                .chain(parts(|global| global.immediates.as_ref()))
                .join(", ")
        ),
        "if (!AwaitEarlierKernels()) return;".to_owned(),
        format!("constexpr uint3 lanes = {{{x}, {y}, {z}}};"),
        // The compiler then knows which indices are zero.
        format!("const uint3 lane = {{{}}};", each_axis("lanes.@ > 1 ? threadIdx.@ : 0")),
        parts(|global| global.workgroup.as_ref()).join(""),
        format!(
            "Lane{{{}}}.run({});\n}}\n",
            parts(|global| Some(&global.value)).join(", "),
            built_ins.join(", ")
        ),
    ];
    Ok(Translation { source: source.join("\n"), name, lanes: entry.workgroup_size })
}

/// A global variable as a member of `Lane`, with its first value and what the kernel declares for it.
#[derive(Default)]
struct Global {
    member: String,
    value: String,
    buffer: Option<String>,
    immediates: Option<String>,
    workgroup: Option<String>,
}

impl Global {
    fn new(
        types: &Types,
        (handle, global): (Handle<naga::GlobalVariable>, &naga::GlobalVariable),
    ) -> Result<Self> {
        let (ty, name) = (types.name(global.ty)?, identifier(&global.name, handle));
        let reference =
            Self { member: format!("{ty}& {name};\n"), value: name.clone(), ..Self::default() };
        let owned = format!("{ty} {name};\n");
        Ok(match global.space {
            AddressSpace::Storage { .. } if types.is_unsized(global.ty) => Self {
                // A buffer that a kernel writes is reached by one name only.
                buffer: Some(format!("decltype({ty}::e) __restrict__ {name}")),
                value: format!("{{{name}}}"),
                member: owned,
                ..reference
            },
            AddressSpace::Storage { .. } => Self {
                buffer: Some(format!("{ty}* __restrict__ {name}")),
                value: format!("*{name}"),
                ..reference
            },
            AddressSpace::Immediate => Self {
                immediates: Some(format!("const {ty} {name}")),
                member: format!("const {}", reference.member),
                ..reference
            },
            AddressSpace::WorkGroup => {
                Self { workgroup: Some(format!("__shared__ {owned}")), ..reference }
            }
            AddressSpace::Private => {
                let value =
                    global.init.map(|init| Expressions::global(types).value(init)).transpose()?;
                Self { member: owned, value: value.unwrap_or("{}".to_owned()), ..reference }
            }
            other => return Err(untranslatable(other)),
        })
    }
}

fn each_axis(text: &str) -> String {
    ["x", "y", "z"].map(|axis| text.replace('@', axis)).join(", ")
}

/// The value of an entry point's argument.
fn built_in(
    module: &naga::Module,
    ty: Handle<naga::Type>,
    binding: &Option<Binding>,
) -> Result<String> {
    let parts = match (binding, &module.types[ty].inner) {
        (Some(Binding::BuiltIn(built_in)), _) => match built_in {
            BuiltIn::WorkGroupId => each_axis("blockIdx.@"),
            BuiltIn::NumWorkGroups => each_axis("gridDim.@"),
            BuiltIn::LocalInvocationId => each_axis("lane.@"),
            BuiltIn::GlobalInvocationId => each_axis("blockIdx.@ * lanes.@ + lane.@"),
            BuiltIn::LocalInvocationIndex => {
                return Ok("lane.x + lanes.x * (lane.y + lanes.y * lane.z)".to_owned());
            }
            other => return Err(untranslatable(other)),
        },
        (None, TypeInner::Struct { members, .. }) => {
            let members = members.iter().map(|member| built_in(module, member.ty, &member.binding));
            members.collect::<Result<Vec<_>>>()?.join(", ")
        }
        other => return Err(untranslatable(other)),
    };
    Ok(format!("{{{parts}}}"))
}
