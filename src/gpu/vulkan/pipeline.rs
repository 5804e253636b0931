//! A kernel as a compute pipeline.

use super::queue::Queue;
use crate::error::Result;
use crate::gpu::backend::{Code, Program, Region};
use glam::UVec3;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use wgpu::naga;

type Bound = Vec<(wgpu::Buffer, Range<u64>)>;

pub struct Pipeline {
    queue: Rc<Queue>,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    /// A step binds the same buffers as the step before last, so these are soon all made.
    bind_groups: RefCell<HashMap<Bound, wgpu::BindGroup>>,
    /// The queue's, when they were made. They would keep released buffers alive.
    releases: Cell<u64>,
}

impl Pipeline {
    pub fn new(queue: &Rc<Queue>, Code { name, module, .. }: Code) -> Result<Self> {
        let (device, label) = (&queue.device, Some(name));
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let entries: Vec<_> = globals().filter_map(layout_entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let immediates = globals().find(|global| global.space == naga::AddressSpace::Immediate);
        let immediate_size =
            immediates.map_or(0, |global| module.types[global.ty].inner.size(module.to_ctx()));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size,
            })),
            module: &load(device, name, module),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        queue.check()?;
        Ok(Self {
            queue: queue.clone(),
            pipeline,
            layout,
            bind_groups: RefCell::default(),
            releases: Cell::new(0),
        })
    }

    fn bind(&self, bound: &Bound) -> wgpu::BindGroup {
        let entries = bound.iter().zip(0..).map(|((buffer, bytes), binding)| {
            let (offset, size) = (bytes.start, wgpu::BufferSize::new(bytes.end - bytes.start));
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        self.queue.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

impl Program for Pipeline {
    fn launch(&self, buffers: &[&Region], immediates: &[u8], groups: UVec3) {
        let bound = buffers
            .iter()
            .map(|region| (region.memory_as::<wgpu::Buffer>().clone(), region.bytes.clone()));
        let mut bind_groups = self.bind_groups.borrow_mut();
        if self.releases.replace(self.queue.releases.get()) != self.queue.releases.get() {
            bind_groups.clear();
        }
        let bind_group =
            bind_groups.entry(bound.collect()).or_insert_with_key(|bound| self.bind(bound));
        self.queue.compute(|pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &*bind_group, &[]);
            pass.set_immediates(0, immediates);
            pass.dispatch_workgroups(groups.x, groups.y, groups.z);
        });
    }
}

fn layout_entry(global: &naga::GlobalVariable) -> Option<wgpu::BindGroupLayoutEntry> {
    let read_only = !global.space.access().contains(naga::StorageAccess::STORE);
    let ty = match global.space {
        naga::AddressSpace::Uniform => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only },
    };
    Some(wgpu::BindGroupLayoutEntry {
        binding: global.binding.as_ref()?.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    })
}

/// Leaves out the guards that wgpu adds to untrusted shaders: a count in each loop, a clamp on each
/// index and a test of each divisor. They cost registers, and send a vector that a loop indexes to
/// slow memory.
fn load(device: &wgpu::Device, name: &str, module: naga::Module) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
    // SAFETY: the source is our own. Its loops all end, and neither a divisor nor an index into a
    // lane's or a workgroup's array depends on the gas in a way that can leave its range.
    // Vulkan's robust buffer access still confines reads and writes to their buffers.
    unsafe {
        device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    }
}
