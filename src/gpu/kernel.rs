//! A compiled entry point, whose buffers are bound by name.

use super::backend::{Code, Program};
use super::shader::Form;
use super::{Binding, Buffer, Gpu, Hints, Shader, Word};
use crate::error::Result;
use bytemuck::Pod;
use glam::UVec3;
use wgpu::naga;

/// The host packs two of these in a word.
const SINGLE: naga::TypeInner = naga::TypeInner::Scalar(naga::Scalar::F32);

/// Lets meshes of any cell width share a software driver's compiled kernels.
const SHARING_VARIABLE: &str = "CLOVERLEAF_SHARE_KERNELS";

pub struct Kernel {
    gpu: Gpu,
    name: &'static str,
    program: Box<dyn Program>,
    interface: Interface,
    parameters: Vec<Binding>,
}

/// What a shader declares. Checking the host's types against it catches a mismatched struct.
#[derive(Default)]
struct Interface {
    /// The name of each buffer in turn, and the bytes of one element.
    buffers: Vec<(String, u32)>,
    immediate_bytes: u32,
}

impl Interface {
    fn of(module: &naga::Module) -> Self {
        let mut interface = Self::default();
        for (_, variable) in module.global_variables.iter() {
            let element_bytes = match &module.types[variable.ty].inner {
                naga::TypeInner::Array { base, .. } if module.types[*base].inner == SINGLE => {
                    size_of::<Word>() as u32
                }
                naga::TypeInner::Array { stride, .. } => *stride,
                single => single.size(module.to_ctx()),
            };
            if variable.space == naga::AddressSpace::Immediate {
                interface.immediate_bytes = element_bytes;
            } else if variable.binding.is_some() {
                interface.buffers.push((variable.name.clone().unwrap_or_default(), element_bytes));
            }
        }
        interface
    }
}

impl Kernel {
    /// Compiles the entry point `name`. A shader's only one may go by any name.
    pub fn new(gpu: &Gpu, shader: &Shader, name: &'static str) -> Result<Self> {
        Self::tuned(gpu, shader, name, Hints::default())
    }

    pub fn tuned(gpu: &Gpu, shader: &Shader, name: &'static str, hints: Hints) -> Result<Self> {
        let form = match (gpu.is_tuned_for_a_gpu(), std::env::var_os(SHARING_VARIABLE)) {
            (true, _) => Form::Tuned,
            (false, None) => Form::Quick,
            (false, Some(_)) => Form::Shared,
        };
        let (module, info) = shader.assemble(name, gpu.precision(), form)?;
        let interface = Interface::of(&module);
        let parameters = shader.parameters.iter().filter_map(|parameter| {
            let &(_, element_bytes) =
                interface.buffers.iter().find(|(name, _)| name == parameter.name)?;
            let buffer = Buffer::holding(gpu, &parameter.value.to_bytes(gpu.precision()));
            Some(buffer.map(|buffer| Binding { element_bytes, ..buffer.named(parameter.name) }))
        });
        let parameters = parameters.collect::<Result<_>>()?;
        let code = Code { name, module, info, hints };
        #[cfg(test)]
        super::cuda::tests::notice(&code, gpu.precision());
        Ok(Self {
            gpu: gpu.clone(),
            name,
            program: gpu.device().compile(code)?,
            interface,
            parameters,
        })
    }

    /// Records a run of `groups` workgroups. What the shader does not use is ignored.
    pub fn launch<I: Pod>(&self, bindings: &[Binding], immediates: &I, groups: UVec3) {
        let Self { name, interface, .. } = self;
        let immediates =
            if interface.immediate_bytes == 0 { &[] } else { bytemuck::bytes_of(immediates) };
        assert_eq!(immediates.len(), interface.immediate_bytes as usize, "immediates of {name}");
        if groups.min_element() == 0 {
            return;
        }
        let regions = interface.buffers.iter().map(|(buffer, element_bytes)| {
            let given = bindings.iter().chain(&self.parameters).find(|given| given.name == buffer);
            let given = given.unwrap_or_else(|| panic!("{name} needs the buffer {buffer}"));
            assert_eq!(given.element_bytes, *element_bytes, "elements of {buffer}");
            &given.region
        });
        let regions: Vec<_> = regions.collect();
        self.gpu.timed(name, || self.program.launch(&regions, immediates, groups));
    }
}
