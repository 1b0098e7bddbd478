//! Parses the text by which users name a module or a file.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ReferenceKind {
    /// `builtin:text`
    Builtin,
    /// `money`: a module under `spark.sparkwasm.path`. For a file, it is a relative path.
    BareName,
    /// `s3a://bucket/money.wasm`
    Uri,
    /// `udfs/money.wasm`
    LocalPath,
}

impl ReferenceKind {
    pub const ALL: [Self; 4] = [Self::Builtin, Self::BareName, Self::Uri, Self::LocalPath];
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub kind: ReferenceKind,
    /// The text without surrounding white space. For a built-in module it is in lower case.
    pub location: String,
    /// The last segment, without `.wasm`.
    pub module_name: String,
}

impl Reference {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let kind = match text.split_once(':') {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("builtin") => ReferenceKind::Builtin,
            Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with('/') => ReferenceKind::Uri,
            _ if is_word(text, "_-") => ReferenceKind::BareName,
            _ => ReferenceKind::LocalPath,
        };
        let location = if kind == ReferenceKind::Builtin { text.to_lowercase() } else { text.into() };
        let segment = location.rsplit(['/', ':']).find(|segment| !segment.is_empty()).unwrap_or_default();
        Self { kind, module_name: segment.strip_suffix(".wasm").unwrap_or(segment).into(), location }
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && is_word(text, "_+.-")
}

fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || punctuation.contains(it))
}

#[cfg(test)]
mod tests {
    use super::ReferenceKind::*;
    use super::*;

    #[test]
    fn each_form_has_its_kind_and_module_name() {
        for (text, kind, module_name) in [
            (" BuiltIn:Text\n", Builtin, "text"),
            ("my-módulo_2", BareName, "my-módulo_2"),
            ("s3a://bucket/udfs/Money.wasm", Uri, "Money"),
            ("file:/money.wasm", Uri, "money"),
            ("money.wasm", LocalPath, "money"),
            ("at 12:30/money", LocalPath, "money"),
            ("", LocalPath, ""),
        ] {
            let reference = Reference::parse(text);
            assert_eq!((reference.kind, reference.module_name.as_str()), (kind, module_name), "{text}");
        }
    }
}
