use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::type_id::TypeId;

/// What a caller must do to each value of an argument, as it writes the value to the guest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Conversion {
    /// The argument has the parameter's type.
    #[default]
    Identity,
    /// Every value of the argument's type can be converted.
    Widen,
    /// The conversion fails for an integer that the parameter's type cannot represent exactly.
    Checked,
}

impl Conversion {
    pub const ALL: [Self; 3] = [Self::Identity, Self::Widen, Self::Checked];
}

/// A named type: as a module declares it, or as it is bound for a call, with no wildcards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub name: String,
    pub type_id: TypeId,
    /// For a parameter: whether the function is called for a NULL.
    pub nullable: bool,
    pub precision: u8,
    pub scale: u8,
    pub children: Vec<Field>,
    /// For a bound field of a struct: its index in the caller's struct.
    pub source_index: usize,
    pub conversion: Conversion,
    /// For a bound wildcard, and a result that takes its type: the argument's `metadata`.
    pub metadata: Option<String>,
}

impl Field {
    pub fn new(name: &str, type_id: TypeId, children: Vec<Self>) -> Self {
        Self {
            name: name.into(),
            type_id,
            nullable: false,
            precision: 0,
            scale: 0,
            children,
            source_index: 0,
            conversion: Conversion::Identity,
            metadata: None,
        }
    }

    /// This field and its descendants, depth first.
    pub fn flatten(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::flatten)).collect()
    }

    pub(crate) fn count_columns(&self) -> usize {
        1 + self.children.iter().map(Self::count_columns).sum::<usize>()
    }

    pub(crate) fn get_depth(&self) -> u64 {
        self.children.iter().map(|child| child.get_depth() + 1).max().unwrap_or(0)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let children = self.children.iter().map(|child| (child.name.as_str(), child));
        self.type_id.write_sql(f, (self.precision, self.scale), children)
    }
}
