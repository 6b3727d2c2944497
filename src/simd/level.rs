//! Choosing an instruction set at run time.

use std::fmt;
use std::sync::LazyLock;

/// An instruction set that this CPU has. All of them draw the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(pub(super) levels::Level);

pub(crate) mod levels {
    use super::super::lanes::One;

    /// Only [`InstructionSet::available`](super::InstructionSet::available) and code that already runs at a
    /// level make one, so holding it proves that the CPU has that level.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Level {
        #[cfg(target_arch = "x86_64")]
        Avx512,
        #[cfg(target_arch = "x86_64")]
        Avx2,
        Baseline,
    }

    #[cfg(target_arch = "x86_64")]
    pub type Avx512 = One<fearless_simd::Avx512>;
    #[cfg(target_arch = "x86_64")]
    pub type Avx2 = One<fearless_simd::Avx2>;
    pub type Baseline = One<super::super::isa::Baseline>;
}

impl InstructionSet {
    /// Every instruction set that this CPU has, the fastest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(|_| levels::Level::Avx512),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(|_| levels::Level::Avx2),
            Some(levels::Level::Baseline),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The fastest one that [`from_environment`](Self::from_environment) allows. An unknown cap counts as none.
    pub fn best() -> Self {
        static BEST: LazyLock<InstructionSet> =
            LazyLock::new(|| InstructionSet::from_environment().unwrap_or(InstructionSet::available()[0]));
        *BEST
    }

    /// The fastest one that the environment variable `RASTRUM_SIMD` allows: `avx512`, `avx2` or `baseline`. `None`
    /// means that it holds another word.
    pub fn from_environment() -> Option<Self> {
        let cap = std::env::var_os("RASTRUM_SIMD").unwrap_or_default().to_string_lossy().trim().to_ascii_lowercase();
        let available = Self::available();
        match cap.as_str() {
            "baseline" => Some(Self(levels::Level::Baseline)),
            "" | "avx512" | "avx2" | "neon" => {
                Some(*available.iter().find(|set| set.name() == cap).unwrap_or(&available[0]))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn level(self) -> levels::Level {
        self.0
    }

    /// `avx512`, `avx2`, `neon` or `baseline`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            levels::Level::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            levels::Level::Avx2 => "avx2",
            levels::Level::Baseline if cfg!(target_arch = "aarch64") => "neon",
            levels::Level::Baseline => "baseline",
        }
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Evaluates an expression with a [`Block`](super::Block) type bound to an instruction set, in a function of
/// its own that is compiled for that set. Whatever the expression calls must be `#[inline(always)]`.
macro_rules! dispatch {
    ($set:expr, $block:ident => $body:expr) => {
        match $crate::simd::InstructionSet::level($set) {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::levels::Level::Avx512 => $crate::simd::dispatch!(@run Avx512, $block => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::levels::Level::Avx2 => $crate::simd::dispatch!(@run Avx2, $block => $body),
            $crate::simd::levels::Level::Baseline => $crate::simd::dispatch!(@run Baseline, $block => $body),
        }
    };
    (@run $level:ident, $block:ident => $body:expr) => {{
        type $block = $crate::simd::levels::$level;
        $crate::simd::out_of_line!($block, $body)
    }};
}

/// Evaluates an expression in a function of its own, compiled for the instruction set of some lanes.
///
/// Borrowing a wide value would keep it in memory on every path through the caller; `move` copies it on this one only.
macro_rules! out_of_line {
    (@call $block:ty, $($closure:tt)*) => {{
        // Declared at each use, so that the compiler's work is spread over the callers' modules.
        #[inline(never)]
        fn compiled_apart<L: $crate::simd::Lanes, R>(body: impl FnOnce() -> R) -> R {
            L::enable(body)
        }
        compiled_apart::<$block, _>($($closure)*)
    }};
    ($block:ty, move $body:expr) => {
        $crate::simd::out_of_line!(@call $block, #[inline(always)] move || $body)
    };
    ($block:ty, $body:expr) => {
        $crate::simd::out_of_line!(@call $block, #[inline(always)] || $body)
    };
}
pub(crate) use dispatch;
pub(crate) use out_of_line;
