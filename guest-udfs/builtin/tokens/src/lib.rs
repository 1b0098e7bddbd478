//! Token counts and chunks for language models, by the user's Hugging Face tokenizer.json.

mod chunking;

use std::iter;

use anyhow::{Context, Error, Result, ensure};
use sparkwasm::{Record, Setup, init, udf, udtf};
use tokenizers::{EncodeOptions, Override};

struct Tokenizer(tokenizers::Tokenizer);

#[init]
fn load_tokenizer(setup: &Setup) -> Result<Tokenizer> {
    let tokenizer = tokenizers::from_bytes(setup.file("tokenizer")?).map_err(Error::from_boxed);
    tokenizer.map(Tokenizer).context("cannot use the file `tokenizer` as a tokenizer.json")
}

/// The number of tokens in the text, by `tokenizer` in the module's files: a Hugging Face
/// tokenizer.json. Nothing is truncated or padded, and markers such as [CLS] are not added.
#[udf]
fn count_tokens(#[state] tokenizer: &Tokenizer, text: &str) -> Result<i32> {
    let mut options = EncodeOptions::default();
    options.add_special_tokens = false;
    options.padding = Override::Off;
    options.truncation = Override::Off;
    let encodings = tokenizer.0.encode(text, &options).wait().map_err(Error::from_boxed)?;
    Ok(encodings.iter().map(|encoding| encoding.ids().len()).sum::<usize>().try_into()?)
}

#[derive(Debug, PartialEq, Record)]
struct Chunk<'a> {
    position: i32,
    text: &'a str,
    tokens: i32,
}

/// Splits the text into chunks of at most `size` tokens, numbered from 0, that concatenate to the whole text.
///
/// A chunk ends before white space where it can, and never inside a character, so a single character
/// of more than `size` tokens is a chunk by itself. `tokens` is the chunk's `count_tokens`.
#[udtf]
fn chunks<'a>(
    #[state] tokenizer: &'a Tokenizer,
    text: &'a str,
    size: i32,
) -> Result<impl Iterator<Item = Result<Chunk<'a>>>> {
    ensure!(size > 0, "the size must be at least 1, not {size}");
    let (mut rest, mut positions) = (text, 0..);
    Ok(iter::from_fn(move || {
        let position = positions.next().filter(|_| !rest.is_empty())?;
        let chunk = chunking::find_first_chunk(rest, size, |text| count_tokens(tokenizer, text));
        rest = chunk.as_ref().map_or("", |(text, _)| &rest[text.len()..]);
        Some(chunk.map(|(text, tokens)| Chunk { position, text, tokens }))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The vocabulary is "a", "b" and "ab". Truncation and padding are enabled.
    const TOKENIZER_JSON: &str = r###"{
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_to_multiple_of": null,
                    "pad_id": 0, "pad_type_id": 0, "pad_token": "?"},
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##",
                  "max_input_chars_per_word": 100, "vocab": {"?": 0, "a": 1, "b": 2, "ab": 3, "##a": 4, "##b": 5}}
    }"###;

    fn create_test_tokenizer() -> Tokenizer {
        load_tokenizer(&Setup::new().with_file("tokenizer", TOKENIZER_JSON)).unwrap()
    }

    #[test]
    fn counts_ignore_truncation_and_padding() {
        assert_eq!(count_tokens(&create_test_tokenizer(), "ab aba b").unwrap(), 4);
        assert_eq!(count_tokens(&create_test_tokenizer(), "").unwrap(), 0);
    }

    #[test]
    fn chunks_prefer_word_boundaries() {
        let tokenizer = create_test_tokenizer();
        let rows = chunks(&tokenizer, "ab a baa bbbbb", 3).unwrap().map(Result::unwrap);
        let rows: Vec<_> = rows.map(|chunk| (chunk.position, chunk.text, chunk.tokens)).collect();
        assert_eq!(rows, [(0, "ab a", 2), (1, " baa", 3), (2, " bbb", 3), (3, "bb", 2)]);
    }

    #[test]
    fn chunks_fit_the_size_and_concatenate_to_the_text() {
        let (tokenizer, mut rng) = (create_test_tokenizer(), fastrand::Rng::with_seed(1));
        for _ in 0..300 {
            let text: String = (0..rng.usize(..200)).map(|_| rng.choice(['a', 'b', 'a', ' ', '🦀']).unwrap()).collect();
            let size = rng.i32(1..20);
            let rows: Vec<_> = chunks(&tokenizer, &text, size).unwrap().map(Result::unwrap).collect();
            assert_eq!(rows.iter().map(|chunk| chunk.text).collect::<String>(), text);
            for chunk in rows {
                assert!(!chunk.text.is_empty() && chunk.tokens <= size, "{chunk:?}");
                assert_eq!(chunk.tokens, count_tokens(&tokenizer, chunk.text).unwrap());
            }
        }
    }

    #[test]
    fn invalid_arguments_are_rejected() {
        assert!(chunks(&create_test_tokenizer(), "a", 0).is_err());
        let setup = Setup::new().with_file("tokenizer", "{}");
        assert!(load_tokenizer(&setup).is_err_and(|error| error.to_string().contains("`tokenizer`")));
    }
}
