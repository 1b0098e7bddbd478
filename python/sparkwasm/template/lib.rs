use sparkwasm::udf;

/// The first letter of each word.
#[udf]
fn initials(name: &str) -> String {
    name.split_whitespace().filter_map(|word| word.chars().next()).collect()
}

/// An `Err` fails the query. `try_parse_hex` gives NULL instead.
#[udf]
fn parse_hex(digits: &str) -> anyhow::Result<i64> {
    Ok(i64::from_str_radix(digits, 16)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_one_letter_from_each_word() {
        assert_eq!(initials("Ada Lovelace"), "AL");
    }
}
