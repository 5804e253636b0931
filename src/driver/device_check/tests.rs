//! The check must catch a wrong kernel, and its variants serve to try the forms that a GPU takes.

use super::variants::{RUNNING, SURFACE};
use super::*;
use crate::fields::Packer;
use crate::gpu::{compile_all_with_nvrtc, with_miscompiled};

fn variant_named(name: &str) -> &'static Variant {
    VARIANTS.iter().find(|variant| variant.name == name).unwrap()
}

fn check(name: &str, right: &'static str, wrong: &'static str) -> Result<()> {
    let variant = variant_named(name);
    with_miscompiled(right, wrong, || variant.check(Gpu::for_tests().adapter(), None).map(drop))
}

#[test]
fn a_kernel_that_is_wrong_in_the_eighth_digit_fails_only_its_own_variant() {
    let (right, wrong) = ("newest.loss * newest", "1.000001 * newest.loss * newest");
    assert!(check("2D energy fix", right, wrong).unwrap_err().message.contains("total_energy is"));
    check("2D consistent", right, wrong).unwrap();
    let error = check("2D consistent", "2.0 * slope_squared", "2.0000001 * slope_squared");
    assert!(error.unwrap_err().message.contains("kinetic_energy is"));
}

/// With a GPU's workgroups, unrolled loop and compiled-in mesh, whatever the driver.
fn check_as_on_a_gpu(name: &str) -> Result<()> {
    let mut adapter = Gpu::for_tests().adapter().clone();
    adapter.is_tuned_for_a_gpu = true;
    variant_named(name).check(&adapter, None).map(drop)
}

#[test]
fn the_kernels_of_a_gpu_pass_on_any_driver_in_2d() {
    check_as_on_a_gpu("2D consistent").unwrap();
    let (right, wrong) =
        ("pressure_above - delayed", "1.000000000000001 * pressure_above - delayed");
    let with_a_wrong_fused_step =
        with_miscompiled(right, wrong, || check_as_on_a_gpu("2D consistent"));
    assert_eq!(with_a_wrong_fused_step.is_err(), Gpu::for_tests().adapter().rounds_as_written());
}

#[test]
fn the_kernels_of_a_gpu_pass_on_any_driver_in_3d() {
    check_as_on_a_gpu("3D open sides and probes").unwrap();
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn every_variant_passes_with_the_kernels_of_a_gpu() {
    VARIANTS.iter().for_each(|variant| check_as_on_a_gpu(variant.name).unwrap());
}

#[test]
fn running_fields_are_held_to_a_probe() {
    let error = check("2D consistent", "+= dt * (p", "+= 1.000001 * dt * (p");
    assert!(error.unwrap_err().message.contains("its positive_impulse is"));
}

#[test]
fn a_kernel_that_depends_on_its_tile_fails() {
    let wrong = "let dt = step_length() * (1.0 + 1e-15 * real(launch.tile_extent.x));";
    let error = check("2D consistent", "let dt = step_length();", wrong).unwrap_err();
    assert_eq!(
        error.message,
        "its bits depend on the tiles, or on the kernels that large ones get"
    );
}

#[test]
fn back_ends_that_differ_in_the_eighth_digit_are_told_apart() {
    let gpu = Gpu::for_tests();
    let run = || VARIANTS[0].run(gpu.adapter(), &[]).unwrap();
    let mut wrong = with_miscompiled("2.0 * slope_squared", "2.0000001 * slope_squared", run);
    assert_eq!(compare(&mut run(), &mut run()).unwrap(), 0.0);
    assert!(compare(&mut run(), &mut wrong).unwrap_err().message.contains("density differs"));
}

#[test]
fn back_ends_that_differ_in_the_last_bit_of_an_f32_are_not() {
    let mut adapter = Gpu::for_tests().adapter().clone();
    adapter.precision = Precision::F32;
    let variant = variant_named("2D energy fix");
    let mut exact = variant.run(&adapter, &[]).unwrap();
    for seed in 1..=4 {
        let noise = format!("state.0.density=2 + 2e-7 * sin({seed} * (1234 * x + 777 * y))");
        let difference =
            compare(&mut exact, &mut variant.run(&adapter, &[&noise]).unwrap()).unwrap();
        assert!(0.0 < difference && difference < 1e-3, "{difference}");
    }
}

#[test]
fn nvrtc_compiles_every_kernel() {
    compile_all_with_nvrtc(|| {
        for precision in [Precision::F64, Precision::F32] {
            let mut adapter = Gpu::for_tests().adapter().clone();
            (adapter.precision, adapter.is_tuned_for_a_gpu) = (precision, true);
            let gpu = Gpu::open(adapter).unwrap();
            crate::driver::bench::bandwidth::copy_kernel(&gpu).unwrap();
            // Between them these have every kernel.
            let has_more = |variant: &&Variant| {
                ["compat", "3D open", "3D fixed", "3D moving"]
                    .iter()
                    .any(|part| variant.name.contains(part))
            };
            for variant in VARIANTS.iter().filter(has_more) {
                let for_taps = [RUNNING, "body.0.motion=prescribed"];
                let more = if variant.settings.contains(&SURFACE) { &for_taps[..] } else { &[] };
                let problem = variant.problem(precision, more).unwrap();
                let Simulation { fields, problem, floors, .. } =
                    &mut Simulation::allocate(problem, &Comm::alone(), &gpu).unwrap();
                Packer::adding(fields).unwrap();
                floors.switch_on(fields, problem).unwrap();
            }
        }
    });
}

#[test]
fn a_lost_device_is_an_error_and_not_a_panic() {
    // CUDA loses the device for a whole process, so this takes one of its own.
    const ALONE: &str = "CLOVERLEAF_TEST_IS_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut test = std::process::Command::new(std::env::current_exe().unwrap());
        let output = test.arg("a_lost_device").env(ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
    }
    let gpu = Gpu::for_tests();
    let problem = DeckText::find("sod".as_ref()).unwrap().to_problem(&[]).unwrap();
    let mut simulation = Simulation::new(Rc::new(problem), &Comm::alone(), &gpu).unwrap();
    simulation.take_steps(3).unwrap();
    gpu.lose();
    let error = simulation.take_steps(3).unwrap_err();
    assert!(error.message.contains("the device was lost"), "{error}");
}
