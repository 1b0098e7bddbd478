//! Text normalization and phonetic encoding.

use rphonetic::DoubleMetaphone;
use sparkwasm::{Record, Text, udf};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The text in a form for comparing: decomposed (NFKD), with no accents or other combining marks,
/// in lower case, and with one space between words and none around them.
#[udf]
fn normalize_text(text: &str, out: &mut Text) {
    if text.is_ascii() {
        write_words(text.bytes().map(|byte| byte.to_ascii_lowercase().into()), out);
    } else {
        // Lower-cases the whole string, since the result for a Greek sigma depends on its position in the word.
        write_words(strip_combining_marks(text).collect::<String>().to_lowercase().chars(), out);
    }
}

fn strip_combining_marks(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().filter(|&character| !is_combining_mark(character))
}

fn write_words(characters: impl Iterator<Item = char>, out: &mut Text) {
    let mut follows_whitespace = false;
    for character in characters {
        if !character.is_whitespace() {
            if follows_whitespace && !out.as_str().is_empty() {
                out.push(' ');
            }
            out.push(character);
        }
        follows_whitespace = character.is_whitespace();
    }
}

#[derive(Record)]
struct PhoneticCodes {
    primary: String,
    alternate: String,
}

/// Two codes of up to four letters for how a name sounds (Double Metaphone). They are equal unless
/// the name has a second pronunciation. Accents are ignored, and so are scripts other than Latin.
#[udf]
fn double_metaphone(text: &str) -> PhoneticCodes {
    let ascii = to_ascii(text);
    let name = ascii.trim();
    let codes = DoubleMetaphone::default().double_metaphone(&respell_for_rphonetic(name));
    let mut primary = codes.primary();
    // rphonetic skips the rule for a final IER in names of up to four letters.
    if matches!(name.strip_suffix("IER"), Some(stem) if stem.len() <= 1 && !stem.contains(['K', 'W'])) {
        primary.pop();
    }
    // rphonetic encodes a silent final J as a space.
    PhoneticCodes { primary, alternate: codes.alternate().trim_end().into() }
}

/// Respells the letters for which rphonetic deviates from the original algorithm, so that it gives the original codes.
fn respell_for_rphonetic(name: &str) -> String {
    let mut respelled = name.to_owned();
    // GIER has its own rule only at the start or the end of a word.
    for (start, _) in name.match_indices("GIER") {
        if start > 0 && !matches!(name.as_bytes().get(start + 4), None | Some(b' ')) {
            respelled.replace_range(start..start + 4, "GIIR");
        }
    }
    // CH is hard before S or T at any index, and after VAN or VON. Unlike K, Q does not mark the name as Germanic.
    let has_germanic_prefix = name.starts_with("VAN ") || name.starts_with("VON ");
    for (start, _) in name.match_indices("CH") {
        let (before, after) = (&name[..start], &name[start + 2..]);
        let is_hard = start <= 1 && after.starts_with(['S', 'T']) || has_germanic_prefix && !after.starts_with("AE");
        // CCH, SCH and TCH have rules of their own, unless the first letter ends a double letter.
        let is_trigraph =
            ['C', 'S', 'T'].iter().any(|&letter| (start - before.trim_end_matches(letter).len()) % 2 == 1);
        if is_hard && !is_trigraph {
            // QQ would be encoded as one letter.
            respelled.replace_range(start..start + 2, if before.ends_with('Q') { "HQ" } else { "QH" });
        }
    }
    // The rule for an initial W applies in addition to the rule for WICZ and WITZ.
    if name.starts_with("WICZ") || name.starts_with("WITZ") {
        respelled.insert_str(0, "WA");
    }
    respelled
}

/// rphonetic slices strings by byte, so it panics on any multi-byte character.
fn to_ascii(text: &str) -> String {
    let mut ascii = String::with_capacity(text.len());
    for letter in text.nfkc().flat_map(char::to_uppercase) {
        match letter {
            _ if letter.is_ascii() => ascii.push(letter),
            // Double Metaphone has a specific rule for this letter.
            'Ç' => ascii.push('S'),
            // These have no Unicode decomposition.
            'Æ' => ascii.push_str("AE"),
            'Œ' => ascii.push_str("OE"),
            'Þ' => ascii.push_str("TH"),
            'Ð' | 'Đ' => ascii.push('D'),
            'Ł' => ascii.push('L'),
            'Ø' => ascii.push('O'),
            _ => ascii.extend(letter.nfkd().filter(char::is_ascii)),
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_case_marks_and_whitespace() {
        let cases = [
            ("  Ada \t LOVELACE\n", "ada lovelace"),
            ("Jose\u{301}\u{a0}\u{2003}Ñúñez", "jose nunez"),
            ("ﬁ Ⅸ Ａ İ ß", "fi ix a i ß"),
            ("ΟΔΌΣ", "οδος"),
            (" \u{301} ", ""),
        ];
        for (text, expected) in cases {
            let mut out = Text::default();
            normalize_text(text, &mut out);
            assert_eq!(out.as_str(), expected);
        }
    }

    #[test]
    fn double_metaphone_matches_reference_codes() {
        let cases = [
            ("Smith", "SM0", "XMT"),
            ("Schmidt", "XMT", "SMT"),
            ("José", "HS", "HS"),
            ("Françoise", "FRNS", "FRNS"),
            ("東京", "", ""),
        ];
        for (name, primary, alternate) in cases {
            let codes = double_metaphone(name);
            assert_eq!((codes.primary.as_str(), codes.alternate.as_str()), (primary, alternate), "{name}");
        }
    }

    #[test]
    fn any_text_has_short_ascii_codes() {
        let mut rng = fastrand::Rng::with_seed(2);
        let letters: Vec<_> = "aaccddeegghhiijjllmnoprsstttuwxyzbk  'éçñßŁ語\0".chars().collect();
        for _ in 0..30_000 {
            let text: String = (0..rng.usize(..8)).map(|_| rng.choice(&letters).unwrap()).collect();
            let PhoneticCodes { primary, alternate } = double_metaphone(&text);
            assert!([primary, alternate].iter().all(|code| code.is_ascii() && code.len() <= 4), "{text:?}");
        }
    }
}
