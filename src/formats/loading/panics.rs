//! Turns a panic while loading into a message.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// A panic in our own code or the caller's is a bug, so the panic hook still reports it.
pub(super) fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the decoder gave up on damaged data ({})", reason.unwrap_or("no reason given"))
    })
}

/// Runs another crate's decoder on this thread. Its panic means a damaged file, so the panic hook is not called.
pub fn run_decoder<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static WRAP_HOOK: Once = Once::new();
    // Where panics abort, the hook's report is the only one. A thread that is unwinding may not change the hook.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        WRAP_HOOK.call_once(wrap_hook);
    }
    let was_decoding = IS_DECODING.replace(true);
    let result = catching_panics(decode);
    IS_DECODING.set(was_decoding);
    result?
}

fn wrap_hook() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_DECODING.get() {
            report(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_decoders_panic_goes_unreported() {
        thread_local!(static REPORTS: Cell<u32> = const { Cell::new(0) });
        // The wrapping that happens once must be over before the hook is touched.
        run_decoder(|| Ok(())).unwrap();
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            REPORTS.set(REPORTS.get() + 1);
            report(panic);
        }));
        wrap_hook();

        assert!(run_decoder::<()>(|| panic!("bad data")).unwrap_err().contains("bad data"));
        assert_eq!(REPORTS.get(), 0);
        assert!(catching_panics::<()>(|| panic!("a bug")).unwrap_err().contains("a bug"));
        assert_eq!(REPORTS.get(), 1);
    }
}
