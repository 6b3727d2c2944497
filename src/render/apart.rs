//! Keeps large pieces of wide code out of line.

/// Evaluates an expression in a function of its own, compiled for the instruction set of some lanes.
///
/// Its inputs and result pass through memory. In return it is compiled once however many shaders use it, and build
/// time, which grows faster than a function's length, stays short.
macro_rules! apart {
    ($lanes:ty, $body:expr) => {
        'apart: {
            use $crate::simd::{levels, out_of_line};
            #[cfg(target_arch = "x86_64")]
            if const { matches!(<$lanes>::SET.0, levels::Level::Avx512) } {
                break 'apart out_of_line!(levels::Avx512, $body);
            }
            #[cfg(target_arch = "x86_64")]
            if const { matches!(<$lanes>::SET.0, levels::Level::Avx2) } {
                break 'apart out_of_line!(levels::Avx2, $body);
            }
            out_of_line!(levels::Baseline, $body)
        }
    };
}
pub(super) use apart;
