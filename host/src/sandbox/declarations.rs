//! Validates the functions that a module declares.

use std::collections::{HashMap, HashSet};

use super::limits::{Limit, Limits};
use crate::error::{Result, bail, ensure, format_error};
use crate::types::field::Field;
use crate::types::function::{Function, FunctionKind};
use crate::types::type_id::TypeId;

/// Thousands of documented functions fit in this.
const MAX_DESCRIPTION_BYTES: usize = 4 << 20;
const MAX_NAME_BYTES: usize = 255;

/// Collects a module's calls of `declare-function`, `declare-field` and `declare-state-version`.
#[derive(Default)]
pub struct Declarations {
    functions: Vec<DeclaredFunction>,
    total_bytes: usize,
}

struct DeclaredFunction {
    name: String,
    docs: String,
    kind: FunctionKind,
    volatile: bool,
    state_version: u32,
    /// Depth first, each with the number of its children.
    nodes: Vec<(Field, u32)>,
}

impl Declarations {
    pub fn add_function(&mut self, name: &[u8], docs: &[u8], kind: u32, volatile: bool) -> Result<()> {
        let (name, docs) = (self.decode_name(name)?, self.decode_text(docs)?);
        ensure!(
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_'),
            InvalidModule,
            "it declares a function named {name:?}, which is no SQL name"
        );
        let kind = *FunctionKind::ALL
            .get(kind as usize)
            .ok_or_else(|| format_error!(InvalidModule, "it declares an unknown kind of function"))?;
        let docs = docs.replace(|it: char| it.is_control() && it != '\n', " ");
        self.functions.push(DeclaredFunction { name, docs, kind, volatile, state_version: 1, nodes: Vec::new() });
        Ok(())
    }

    pub fn add_field(&mut self, name: &[u8], attributes: [u32; 5]) -> Result<()> {
        let [type_index, nullable, precision, scale, child_count] = attributes;
        let type_id = *TypeId::ALL
            .get(type_index as usize)
            .ok_or_else(|| format_error!(InvalidModule, "it declares an unknown type"))?;
        let mut field = Field { nullable: nullable != 0, ..Field::new(&self.decode_name(name)?, type_id, Vec::new()) };
        if type_id == TypeId::Decimal {
            ensure!(
                (1..=38).contains(&precision) && scale <= precision,
                InvalidModule,
                "it declares DECIMAL({precision},{scale})"
            );
            (field.precision, field.scale) = (precision as u8, scale as u8);
        }
        let expected_child_count = match type_id {
            TypeId::Struct => child_count,
            TypeId::Map => 2,
            TypeId::List => 1,
            _ => 0,
        };
        ensure!(
            child_count == expected_child_count,
            InvalidModule,
            "it declares a {type_id:?} with {child_count} children"
        );
        let function = self
            .functions
            .last_mut()
            .ok_or_else(|| format_error!(InvalidModule, "it declares a type before any function"))?;
        function.nodes.push((field, child_count));
        Ok(())
    }

    pub fn set_state_version(&mut self, version: u32) -> Result<()> {
        let Some(function) = self.functions.last_mut() else {
            bail!(InvalidModule, "it declares a state version before any function");
        };
        function.state_version = version;
        Ok(())
    }

    pub fn finish(self, limits: &Limits) -> Result<Vec<Function>> {
        let mut first_overloads = HashMap::new();
        let validate = |(index, declared): (u32, DeclaredFunction)| {
            let name = declared.name.clone();
            let first = first_overloads.entry(name.to_lowercase()).or_insert((name.clone(), declared.kind));
            ensure!(
                first.0 == name,
                InvalidModule,
                "it declares `{}` and `{name}`, which SQL cannot tell apart",
                first.0
            );
            ensure!(
                first.1 == declared.kind,
                InvalidModule,
                "the overloads of `{name}` are not all of one kind of function"
            );
            declared
                .finish(index, limits)
                .map_err(|error| error.with_context(format!("in its description of `{name}`")))
        };
        (0..).zip(self.functions).map(validate).collect()
    }

    fn decode_name(&mut self, bytes: &[u8]) -> Result<String> {
        ensure!(bytes.len() <= MAX_NAME_BYTES, InvalidModule, "it declares a name of more than {MAX_NAME_BYTES} bytes");
        let name = self.decode_text(bytes)?;
        ensure!(!name.contains(char::is_control), InvalidModule, "it declares the name {name:?}");
        Ok(name)
    }

    fn decode_text(&mut self, bytes: &[u8]) -> Result<String> {
        self.total_bytes += bytes.len() + size_of::<Field>();
        ensure!(
            self.total_bytes <= MAX_DESCRIPTION_BYTES,
            InvalidModule,
            "its description is larger than {} MiB",
            MAX_DESCRIPTION_BYTES >> 20
        );
        Ok(str::from_utf8(bytes)
            .map_err(|_| format_error!(InvalidModule, "its description is not valid UTF-8"))?
            .into())
    }
}

impl DeclaredFunction {
    fn finish(self, index: u32, limits: &Limits) -> Result<Function> {
        let Self { name, docs, kind, volatile, state_version, nodes } = self;
        let mut nodes = nodes.into_iter();
        let mut parameters = Vec::new();
        while nodes.len() > 0 {
            parameters.push(read_field(&mut nodes, 0, limits)?);
        }
        let result = parameters.pop().ok_or_else(|| format_error!(InvalidModule, "there is no result"))?;
        for wildcard in [TypeId::Any, TypeId::AnyStruct] {
            let has_wildcard = |field: &Field| field.flatten().iter().any(|node| node.type_id == wildcard);
            if has_wildcard(&result) && !parameters.iter().any(has_wildcard) {
                bail!(InvalidModule, "the result holds a Value or Row, but no parameter gives that its type");
            }
        }
        let signature = Function::format_signature(kind, &parameters, &result);
        Ok(Function { index, name, docs, kind, volatile, state_version, parameters, result, signature })
    }
}

fn read_field(nodes: &mut impl Iterator<Item = (Field, u32)>, depth: u64, limits: &Limits) -> Result<Field> {
    limits.check(Limit::Nesting, depth, "a type nests to a depth of")?;
    let (mut field, child_count) = nodes.next().ok_or_else(|| format_error!(InvalidModule, "a type is cut short"))?;
    let mut names = HashSet::new();
    for index in 0..child_count as usize {
        let mut child = read_field(nodes, depth + 1, limits)?;
        match field.type_id {
            TypeId::List => child.name = "element".into(),
            TypeId::Map => child.name = ["key", "value"][index].into(),
            _ => ensure!(names.insert(child.name.clone()), InvalidModule, "a struct has two fields `{}`", child.name),
        }
        field.children.push(child);
    }
    Ok(field)
}
