//! The `ablate` command.

/// Tasks allocate and free many small vectors, which is 10% slower with the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ablate::cli::main()
}
