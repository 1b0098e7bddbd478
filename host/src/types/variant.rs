//! The names under which a function is called: `NAME`, `try_NAME` and `NAME_result`.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::function::FunctionKind;

/// What a scalar function gives for a row on which it returns `Err` or panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorMode {
    Fail,
    ReturnNull,
    /// Every result is a struct of `value` and `error`.
    ReturnErrorStruct,
}

impl ErrorMode {
    pub const ALL: [Self; 3] = [Self::Fail, Self::ReturnNull, Self::ReturnErrorStruct];

    fn format_name(self, alias: &str) -> String {
        match self {
            Self::Fail => alias.into(),
            Self::ReturnNull => format!("try_{alias}"),
            Self::ReturnErrorStruct => format!("{alias}_result"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AliasedFunction {
    /// The name that the module declares.
    pub name: String,
    /// The name that the caller registers it as.
    pub alias: String,
    pub kind: FunctionKind,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Variant {
    pub name: String,
    pub function: AliasedFunction,
    pub error_mode: ErrorMode,
}

/// Every function under its alias, then the `try_` and `_result` of each scalar function where that name is not in use.
pub fn list_variants(functions: &[AliasedFunction]) -> Vec<Variant> {
    let (mut variants, mut used_names) = (Vec::new(), HashSet::new());
    for error_mode in ErrorMode::ALL {
        for function in functions.iter().filter(|it| it.kind == FunctionKind::Scalar || error_mode == ErrorMode::Fail) {
            let name = error_mode.format_name(&function.alias);
            if used_names.insert(name.to_lowercase()) {
                variants.push(Variant { name, function: function.clone(), error_mode });
            }
        }
    }
    variants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_scalar_functions_have_variants_and_a_declared_name_has_precedence() {
        let functions = [("f", FunctionKind::Scalar), ("Try_f", FunctionKind::Table), ("g", FunctionKind::Aggregate)]
            .map(|(name, kind)| AliasedFunction { name: name.into(), alias: name.into(), kind });
        let names: Vec<_> = list_variants(&functions).into_iter().map(|variant| variant.name).collect();
        assert_eq!(names, ["f", "Try_f", "g", "f_result"]);
    }
}
