//! Classifies a guest's panic by where it was raised. The standard library's wording changes between Rust releases, so
//! nothing here depends on it.

use std::io::Write;

use crate::error::{Error, format_error};

/// The source files that panic at an allocation of more than `isize::MAX` bytes.
const CAPACITY_OVERFLOW_PATHS: [&str; 4] =
    ["/alloc/src/raw_vec", "/alloc/src/slice.rs", "/alloc/src/vec/spec_from_iter", "/hashbrown-"];

/// `text` is the SDK's `MESSAGE (at FILE:LINE:COLUMN)`, and `symbols` are the names of the innermost frames.
pub fn convert_panic(text: &str, symbols: &[&str]) -> Error {
    let (message, location) = text.split_at(text.rfind(" (at ").unwrap_or(text.len()));
    if is_capacity_overflow(location) {
        let limit = "past any limit (spark.sparkwasm.memory)";
        return format_error!(LimitExceeded, "it needs more than 2 GiB in one allocation, {limit}: {text}");
    }
    // A failed slice quotes the string, which is probably a row's value. Its location is the caller's, so only the
    // stack identifies it. Without symbols, anything that is quoted may be that string.
    let message = if symbols.iter().any(|symbol| is_core_str_function(symbol)) {
        "a byte index of a string is out of bounds or is not a char boundary"
    } else if symbols.is_empty() {
        &message[..message.find(['\'', '"', '`']).unwrap_or(message.len())]
    } else {
        message
    };
    format_error!(Panic, "panicked: {message}{location}")
}

fn is_capacity_overflow(location: &str) -> bool {
    let is_hashbrown_api = location.contains("/hashbrown-") && !location.contains("/src/raw");
    CAPACITY_OVERFLOW_PATHS.iter().any(|path| location.contains(path)) && !is_hashbrown_api
}

/// Methods and iterators are not matched, since user code may be inlined into those.
fn is_core_str_function(symbol: &str) -> bool {
    // Demangling is slow, so the path's segment is looked for first. The buffer bounds the work on a forged symbol.
    let mut path = [0; 64];
    ["3str", "::str::"].iter().any(|segment| symbol.contains(segment))
        && write!(&mut path[..], "{:#}", rustc_demangle::demangle(symbol)).is_ok()
        && path.strip_prefix(b"core::str::").is_some_and(|name| !name.contains(&b':'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    const USER_SYMBOL: &str = "_ZN5money8initials17h0123456789abcdefE";

    #[test]
    fn a_failed_slice_is_redacted_in_any_wording_and_mangling() {
        for symbol in ["_ZN4core3str16slice_error_fail17h0123456789abcdefE", "_RNvNtCs1234_4core3str9any_other"] {
            let message =
                convert_panic("Private has no byte 9 (at src/lib.rs:1:2)", &[symbol, USER_SYMBOL]).to_string();
            assert!(!message.contains("Private") && message.ends_with(" (at src/lib.rs:1:2)"), "{message}");
        }
    }

    #[test]
    fn the_message_of_user_code_is_kept() {
        let parse = "_ZN4core3str21_$LT$impl$u20$str$GT$5parse17h0123456789abcdefE";
        for text in ["byte index 3 of `text` (at src/lib.rs:1:2)", "capacity overflow (at src/lib.rs:1:2)"] {
            let error = convert_panic(text, &[parse, USER_SYMBOL]);
            assert_eq!((error.kind(), error.to_string()), (ErrorKind::Panic, format!("panicked: {text}")));
        }
    }

    #[test]
    fn without_symbols_nothing_quoted_is_kept() {
        let error = convert_panic("it is inside 'ë' of `Zoë` (at src/lib.rs:1:2)", &[]);
        assert_eq!(error.to_string(), "panicked: it is inside  (at src/lib.rs:1:2)");
    }

    #[test]
    fn a_capacity_overflow_is_recognised_by_its_file() {
        let get_kind = |file| convert_panic(&format!("any wording (at {file}:1:2)"), &[USER_SYMBOL]).kind();
        assert_eq!(get_kind("/rustc/0/library/alloc/src/raw_vec/mod.rs"), ErrorKind::LimitExceeded);
        assert_eq!(get_kind("/rust/deps/hashbrown-0.16.1/src/raw/mod.rs"), ErrorKind::LimitExceeded);
        assert_eq!(get_kind("/rust/deps/hashbrown-0.16.1/src/map.rs"), ErrorKind::Panic);
        assert_eq!(get_kind("/rustc/0/library/core/src/slice/index.rs"), ErrorKind::Panic);
    }
}
