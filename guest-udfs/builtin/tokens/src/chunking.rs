//! Finds the end of a chunk by exponential, then binary, search over prefixes of the text.
//!
//! A slice can tokenize differently on its own than within the whole text, so each candidate is counted separately. No
//! candidate is much longer than the chunk, so memory use does not grow with the text.

use anyhow::Result;

/// Typical of English. It only sets the first candidate's length.
const ESTIMATED_BYTES_PER_TOKEN: usize = 4;

/// Returns a prefix of `text` with at most `max_tokens` tokens, or else its first character, and the token count.
pub fn find_first_chunk(
    text: &str,
    max_tokens: i32,
    count_tokens: impl Fn(&str) -> Result<i32>,
) -> Result<(&str, i32)> {
    let first_char_end = text.ceil_char_boundary(1);
    // The lengths of the longest prefix known to fit, and of the shortest known to exceed `max_tokens`.
    let (mut lower_bound, mut lower_bound_tokens, mut upper_bound) = (first_char_end, None, None);
    loop {
        let candidate_end = match upper_bound {
            None => lower_bound.saturating_mul(2).max((max_tokens as usize).saturating_mul(ESTIMATED_BYTES_PER_TOKEN)),
            Some(upper_bound) => lower_bound.midpoint(upper_bound),
        };
        let end = text.floor_char_boundary(candidate_end).max(text.ceil_char_boundary(lower_bound + 1));
        if end == lower_bound || Some(end) == upper_bound {
            break;
        }
        match count_tokens(&text[..end])? {
            token_count if token_count <= max_tokens => (lower_bound, lower_bound_tokens) = (end, Some(token_count)),
            _ => upper_bound = Some(end),
        }
    }

    let (chunk, rest) = text.split_at(lower_bound);
    if rest.starts_with(|next: char| !next.is_whitespace()) {
        // Trimming more than half would produce tiny chunks in scripts that rarely use spaces.
        let whole_words = chunk.trim_end_matches(|last: char| !last.is_whitespace()).trim_end();
        if whole_words.len() >= chunk.len().div_ceil(2) {
            let token_count = count_tokens(whole_words)?;
            if token_count <= max_tokens {
                return Ok((whole_words, token_count));
            }
        }
    }
    Ok((chunk, lower_bound_tokens.map_or_else(|| count_tokens(chunk), Ok)?))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_character_is_never_split() {
        assert_eq!(find_first_chunk("🦀🦀", 3, |text| Ok(text.len() as i32)).unwrap(), ("🦀", 4));
    }

    #[test]
    fn bytes_read_depend_on_chunk_size_not_text_size() {
        let (text, bytes_read) = ("x".repeat(1 << 20), Cell::new(0));
        let count_tokens = |text: &str| {
            bytes_read.set(bytes_read.get() + text.len());
            Ok(text.len().div_ceil(5) as i32)
        };
        assert_eq!(find_first_chunk(&text, 100, count_tokens).unwrap(), (&text[..500], 100));
        assert!(bytes_read.get() < 10_000, "{}", bytes_read.get());
    }
}
