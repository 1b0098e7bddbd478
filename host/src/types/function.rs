use serde::{Deserialize, Serialize};

use super::field::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FunctionKind {
    Scalar,
    Aggregate,
    Table,
}

impl FunctionKind {
    /// In the order of the contract's `function-kind`.
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Aggregate, Self::Table];
}

/// One overload of a module's function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    /// Its index among all that the module declares.
    pub index: u32,
    pub name: String,
    pub docs: String,
    pub kind: FunctionKind,
    pub volatile: bool,
    /// For an aggregate: the version of the format of its serialized state.
    pub state_version: u32,
    pub parameters: Vec<Field>,
    pub result: Field,
    /// What follows the name in documentation: `(text STRING, size INT) -> STRING`.
    pub signature: String,
}

impl Function {
    pub(crate) fn format_signature(kind: FunctionKind, parameters: &[Field], result: &Field) -> String {
        let parameters: Vec<_> = parameters.iter().map(|field| format!("{} {field}", field.name)).collect();
        let prefix = if kind == FunctionKind::Table { "rows of " } else { "" };
        format!("({}) -> {prefix}{result}", parameters.join(", "))
    }
}
