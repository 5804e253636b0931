//! Compiles kernels with NVRTC, which needs no GPU, as they are made for any back end.

use super::translate::{self, Translation};
use super::{Cuda, Function, nvrtc};
use crate::gpu::backend::{Code, Program};
use crate::gpu::{Hints, Loads};
use crate::problem::Precision;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use wgpu::naga::{self, valid};

/// By name and precision: the entry point, and its source.
type Noticed = BTreeMap<(&'static str, usize), (String, String)>;

thread_local! {
    static NOTICED: RefCell<Option<Noticed>> = RefCell::default();
}

/// The translation holds the code of every switch, on or off, so one of each kernel will do.
pub fn notice(code: &Code, precision: Precision) {
    NOTICED.with_borrow_mut(|noticed| {
        let Some(noticed) = noticed else { return };
        let kernel =
            (code.module.entry_points[0].name.clone(), translate::to_cuda(code).unwrap().source);
        noticed.insert((code.name, precision.bytes()), kernel);
    });
}

/// Compiles the kernels that `work` makes, which must be all that the shaders have.
pub fn compile_all_with_nvrtc(work: impl FnOnce()) {
    NOTICED.set(Some(Noticed::new()));
    work();
    // This code is never run, and optimising it would take most of the time.
    let mut options = nvrtc::OPTIONS.to_vec();
    options.extend((nvrtc::version() >= Some([12, 9])).then_some("--Ofast-compile=max"));
    let mut compiled = BTreeSet::new();
    for ((name, _), (entry_point, source)) in NOTICED.take().unwrap() {
        nvrtc::compile(&source, name, "sm_80", &options).unwrap_or_else(|error| panic!("{error}"));
        compiled.insert(entry_point);
    }
    assert_eq!(compiled, crate::gpu::shader::tests::entry_points());
}

pub fn trap(cuda: &Cuda) {
    let source = "extern \"C\" __global__ void trap() { __trap(); }".to_owned();
    let cubin = nvrtc::compile(&source, "trap", &cuda.architecture, &nvrtc::OPTIONS).unwrap();
    let translation = Translation { source, name: "trap".to_owned(), lanes: [1; 3] };
    Function::load(&cuda.context, &cubin, &translation).unwrap().launch(&[], &[], glam::UVec3::ONE);
}

#[test]
fn hints_compile_for_any_gpu_and_touch_only_buffers_that_are_not_written() {
    let source = "
        enable wgpu_f64;
        @group(0) @binding(0) var<storage, read> doubles: array<f64>;
        @group(0) @binding(1) var<storage, read> singles: array<f32>;
        @group(0) @binding(2) var<storage, read_write> sums: array<f64>;
        @compute @workgroup_size(32)
        fn add(@builtin(local_invocation_index) lane: u32) {
            sums[lane] += doubles[lane] + f64(singles[lane]);
        }";
    for (loads, architecture) in
        [(Loads::Wide, "sm_75"), (Loads::Wide, "sm_80"), (Loads::Fleeting, "sm_80")]
    {
        let module = naga::front::wgsl::parse_str(source).unwrap();
        let mut validator =
            valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all());
        let info = validator.validate(&module).unwrap();
        let code = Code { name: "add", module, info, hints: Hints { resident: None, loads } };
        let cuda = translate::to_cuda(&code).unwrap().source;
        let is_hinted = |buffer| cuda.contains(&format!("{loads:?}Load({buffer}"));
        assert_eq!(["doubles", "singles", "sums"].map(is_hinted), [true, true, false]);
        nvrtc::compile(&cuda, "add", architecture, &nvrtc::OPTIONS).unwrap();
    }
}
