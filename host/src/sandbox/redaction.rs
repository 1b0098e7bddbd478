//! Makes a guest's text safe for a log or an error.

use super::options::Options;

const MAX_MESSAGE_BYTES: usize = 4096;

/// A name that contains one of these marks a secret. They cover the default of `spark.redaction.regex`.
const SECRET_NAME_PARTS: [&str; 4] = ["key", "password", "secret", "token"];

// Redacting a value that occurs in data by chance would garble the data, and reveal the value.
const MIN_NAMED_SECRET_BYTES: usize = 4;
const MIN_UNNAMED_SECRET_BYTES: usize = 16;

pub struct Redactor {
    /// Each secret config value as `Display` and `Debug` format it, the longest first.
    secrets: Vec<String>,
}

impl Redactor {
    pub fn new(options: &Options) -> Self {
        let values = options.config.iter().filter_map(|(name, value)| {
            let is_named_secret = options.secret_names.contains(name)
                || SECRET_NAME_PARTS.iter().any(|part| name.to_lowercase().contains(part));
            let min_bytes = if is_named_secret { MIN_NAMED_SECRET_BYTES } else { MIN_UNNAMED_SECRET_BYTES };
            Some(value.trim()).filter(|value| value.len() >= min_bytes)
        });
        let formatted = values.flat_map(|value| {
            let quoted = format!("{value:?}");
            [value.into(), quoted[1..quoted.len() - 1].into(), value.escape_debug().to_string()]
        });
        let mut secrets: Vec<String> = formatted.collect();
        secrets.dedup();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { secrets }
    }

    /// Also replaces control characters other than line feeds.
    pub fn redact_and_truncate(&self, text: &[u8]) -> String {
        let end = text.len().min(MAX_MESSAGE_BYTES);
        let (mut output, mut offset) = (Vec::with_capacity(end), 0);
        while offset < end {
            // Matching beyond `end` also redacts a secret that the truncation would split.
            let rest = &text[offset..];
            let secret = self.secrets.iter().map(String::as_bytes).find(|it| it[0] == rest[0] && rest.starts_with(it));
            if secret.is_some() {
                output.extend_from_slice(b"[config value]")
            } else {
                output.push(rest[0])
            }
            offset += secret.map_or(1, <[u8]>::len);
        }
        if offset < text.len() {
            output.extend_from_slice(b"...");
        }
        String::from_utf8_lossy(&output).replace(|it: char| it.is_control() && it != '\n', " ")
    }
}
