fn main() -> std::process::ExitCode {
    // Mesa's layer that sorts adapters by display prints errors on a node that has none, and
    // Open MPI started without a launcher would look for ssh.
    // SAFETY: no other thread has started yet.
    unsafe {
        for name in ["NODEVICE_SELECT", "OMPI_MCA_ess_singleton_isolated"] {
            std::env::set_var(name, "1");
        }
    }
    cloverleaf_rs::main()
}
