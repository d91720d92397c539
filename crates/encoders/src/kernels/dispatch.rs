//! Selection of vector instructions at run time.

/// Compiles a function for each width of vector instructions, chosen when the program runs. Rust
/// never reorders or fuses floating-point operations, so every version gives the same bits.
///
/// The calling crate must depend on `multiversion`.
#[macro_export]
macro_rules! vectorised {
    ($($function:item)*) => {
        $(#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vbmi2", "x86_64+avx2"))]
        $function)*
    };
}
