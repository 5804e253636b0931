fn main() -> std::process::ExitCode {
    // Mesa's layer that sorts adapters by display prints errors on a node that has none.
    // SAFETY: no other thread has started yet.
    unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    cloverleaf_rs::main()
}
