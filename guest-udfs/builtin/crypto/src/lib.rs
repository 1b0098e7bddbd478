//! Keyed pseudonyms.

use anyhow::{Result, ensure};
use hmac::{Hmac, KeyInit, Mac};
use sparkwasm::{Setup, Sha256, Text, init, udf};

/// An HMAC that is already initialized with the key, which saves half the work for a short value.
struct KeyedHmac(Hmac<Sha256>);

#[init]
fn create_keyed_hmac(setup: &Setup) -> Result<KeyedHmac> {
    let key = setup.config("key")?;
    // An unset environment variable often yields an empty key, with which anyone can recompute the pseudonyms.
    ensure!(!key.is_empty(), "the `key` in the module's `config` is empty");
    Ok(KeyedHmac(Hmac::new_from_slice(key.as_bytes())?))
}

/// The HMAC-SHA-256 of a string's UTF-8 bytes under the `key` in the module's config, as 64
/// lower-case hex digits. Equal values get equal pseudonyms, so joins and counts still work.
#[udf]
fn pseudonym(#[state] keyed_hmac: &KeyedHmac, value: &str, out: &mut Text) {
    pseudonymize_bytes(keyed_hmac, value.as_bytes(), out);
}

/// The HMAC-SHA-256 of the bytes under the `key` in the module's config, as 64 lower-case hex digits.
#[udf(name = "pseudonym")]
fn pseudonymize_bytes(#[state] keyed_hmac: &KeyedHmac, value: &[u8], out: &mut Text) {
    let mut hmac = keyed_hmac.0.clone();
    hmac.update(value);
    let digits = encode_hex(&hmac.finalize().into_bytes().0);
    // SAFETY: `encode_hex` returns only ASCII digits and letters.
    out.push_str(unsafe { str::from_utf8_unchecked(digits.as_flattened()) });
}

/// Uses no lookup table and no branch, so that it compiles to SIMD.
fn encode_hex(bytes: &[u8; 32]) -> [[u8; 2]; 32] {
    let to_hex_digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let mut digits = [[0; 2]; 32];
    for (pair, byte) in digits.iter_mut().zip(bytes) {
        *pair = [to_hex_digit(byte >> 4), to_hex_digit(byte & 15)];
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_rfc_4231() {
        let keyed_hmac = create_keyed_hmac(&Setup::new().with_config("key", "Jefe")).unwrap();
        for _ in 0..2 {
            let mut out = Text::default();
            pseudonym(&keyed_hmac, "what do ya want for nothing?", &mut out);
            assert_eq!(out.as_str(), "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
        }
    }

    #[test]
    fn missing_or_empty_key_is_rejected() {
        for setup in [Setup::new(), Setup::new().with_config("key", "")] {
            assert!(create_keyed_hmac(&setup).is_err_and(|error| error.to_string().contains("`key`")));
        }
    }
}
