//! String similarity and edit distances. ASCII strings are compared as bytes, which avoids decoding UTF-8.

use std::collections::BTreeSet;

use rapidfuzz::distance::{damerau_levenshtein, jaro as jaro_metric, levenshtein};
use sparkwasm::udf;

/// The Jaro similarity of two strings, from 0 (nothing in common) to 1 (equal).
#[udf]
fn jaro(a: &str, b: &str) -> f64 {
    if a.is_ascii() && b.is_ascii() {
        jaro_metric::similarity(a.bytes(), b.bytes())
    } else {
        jaro_metric::similarity(a.chars(), b.chars())
    }
}

/// The Jaro-Winkler similarity of two strings, from 0 (nothing in common) to 1 (equal).
///
/// A common prefix of up to four characters raises a similarity that is above 0.7.
#[udf]
fn jaro_winkler(a: &str, b: &str) -> f64 {
    let similarity = jaro(a, b);
    // rapidfuzz's Jaro-Winkler has no epsilon, so it can round a similarity of exactly 0.7 over the threshold.
    if similarity <= 0.7 + 1e-14 {
        return similarity;
    }
    let prefix_length = a.chars().zip(b.chars()).take(4).take_while(|(x, y)| x == y).count();
    similarity + prefix_length as f64 * 0.1 * (1.0 - similarity)
}

/// The Jaccard similarity of two strings' sets of characters: the size of the intersection divided
/// by the size of the union. Two empty strings give 1.
#[udf]
fn jaccard(a: &str, b: &str) -> f64 {
    let (intersection_size, union_size) = if a.is_ascii() && b.is_ascii() {
        let [a, b] = [a, b].map(|text| text.bytes().fold(0u128, |set, byte| set | 1 << byte));
        ((a & b).count_ones() as usize, (a | b).count_ones() as usize)
    } else {
        let [a, b] = [a, b].map(|text| text.chars().collect::<BTreeSet<_>>());
        (a.intersection(&b).count(), a.union(&b).count())
    };
    if union_size == 0 { 1.0 } else { intersection_size as f64 / union_size as f64 }
}

/// The Levenshtein distance: how many Unicode characters must be inserted, deleted or replaced to
/// turn one string into the other.
#[udf]
fn edit_distance(a: &str, b: &str) -> i32 {
    if a.is_ascii() && b.is_ascii() {
        levenshtein::distance(a.bytes(), b.bytes()) as i32
    } else {
        levenshtein::distance(a.chars(), b.chars()) as i32
    }
}

/// The Damerau-Levenshtein distance: like `edit_distance`, but swapping two neighbouring characters
/// is one edit. Swapped characters may be edited again, so 'ca' is two edits from 'abc'.
#[udf]
fn damerau_distance(a: &str, b: &str) -> i32 {
    damerau_levenshtein::distance(a.chars(), b.chars()) as i32
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Random strings and near duplicates, with lengths on both sides of rapidfuzz's 64-character block size.
    fn generate_string_pairs() -> impl Iterator<Item = (String, String)> {
        let mut rng = Rng::with_seed(1);
        let alphabets = ["ab", "abcdefghijklmnopqrstuvwxyz \0", "abcdeé", "aßя語🦀\u{80}ÿ"];
        (0..3000).map(move |_| {
            let letters: Vec<_> = rng.choice(alphabets).unwrap().chars().collect();
            let max_length = rng.choice([4, 34, 70]).unwrap();
            let generate_word = |rng: &mut Rng| -> Vec<_> {
                (0..rng.usize(..=max_length)).map(|_| *rng.choice(&letters).unwrap()).collect()
            };
            let (a, mut b) = (generate_word(&mut rng), generate_word(&mut rng));
            if rng.bool() && !a.is_empty() {
                b = a.clone();
                b.swap(rng.usize(..a.len()), rng.usize(..a.len()));
                b.remove(rng.usize(..a.len()));
            }
            (a.into_iter().collect(), b.into_iter().collect())
        })
    }

    #[test]
    fn matches_published_examples() {
        assert!((jaro_winkler("MARTHA", "MARHTA") - 0.9611).abs() < 1e-4);
        assert!((jaro_winkler("DIXON", "DICKSONX") - 0.8133).abs() < 1e-4);
        assert_eq!((jaro_winkler("", ""), jaro_winkler("", "a")), (1.0, 0.0));
        assert!((jaro_winkler("Carsonxybe", "Carzenson") - 0.7).abs() < 1e-12, "exactly 0.7 is not above 0.7");
        assert_eq!(edit_distance("kitten", "sitting"), 3);
        assert_eq!(damerau_distance("ca", "abc"), 2);
    }

    #[test]
    fn matches_strsim() {
        for (a, b) in generate_string_pairs() {
            assert!((jaro(&a, &b) - strsim::jaro(&a, &b)).abs() < 1e-12, "{a:?} {b:?}");
            let is_tie = (strsim::jaro(&a, &b) - 0.7).abs() < 1e-12;
            let expected = if is_tie { 0.7 } else { strsim::jaro_winkler(&a, &b) };
            assert!((jaro_winkler(&a, &b) - expected).abs() < 1e-12, "{a:?} {b:?}");
            assert_eq!(edit_distance(&a, &b) as usize, strsim::levenshtein(&a, &b), "{a:?} {b:?}");
            assert_eq!(damerau_distance(&a, &b) as usize, strsim::damerau_levenshtein(&a, &b), "{a:?} {b:?}");
        }
    }
}
