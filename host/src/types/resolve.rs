//! Overload resolution.

use serde::{Deserialize, Serialize};

use super::argument_type::ArgumentType;
use super::coercion::{Coercion, TypeMismatch};
use super::field::Field;
use super::function::{Function, FunctionKind};
use super::type_id::TypeId;
use crate::error::{Error, ErrorKind, Result};

/// A call, before an overload is chosen.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResolveRequest {
    /// The name that the caller knows the function by.
    pub name: String,
    pub arguments: Vec<ArgumentType>,
    /// Whether the names of struct fields must match in letter case.
    pub case_sensitive: bool,
    /// A type that the result must have, or widen to.
    pub return_type: Option<ArgumentType>,
}

/// An overload with concrete types.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub function_index: u32,
    /// The name that the caller knows the function by.
    pub name: String,
    pub kind: FunctionKind,
    pub volatile: bool,
    pub arguments: Vec<Field>,
    pub result: Field,
    pub state_owner: StateOwner,
}

/// Identifies the aggregate whose `save` wrote a state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StateOwner {
    /// The name that the module declares.
    pub name: String,
    pub version: u32,
    /// The overload's declared parameter types, in SQL syntax.
    pub parameter_types: String,
    /// The same for each overload of the name, including this one.
    pub overload_parameter_types: Vec<String>,
}

/// The costs of widening the result and the arguments, in order of precedence.
type Cost = (u32, u32);

/// Chooses the overload that needs the least widening. A tie goes to the first.
pub fn resolve(overloads: &[Function], request: &ResolveRequest) -> Result<Binding> {
    let attempts: Vec<_> = overloads.iter().map(|overload| bind_overload(overload, overloads, request)).collect();
    match attempts.iter().flatten().min_by_key(|(cost, _)| cost) {
        Some((_, binding)) => Ok(binding.clone()),
        None => Err(create_mismatch_error(overloads, request, attempts.into_iter().filter_map(Result::err))),
    }
}

/// The result type to which those of all the overloads widen, if there is one that no argument determines.
pub fn find_common_result_type(overloads: &[Function]) -> Option<Field> {
    let results: Vec<_> = overloads.iter().map(|overload| Coercion::default().bind_result(&overload.result)).collect();
    let is_concrete =
        |field: &Field| field.flatten().iter().all(|it| !matches!(it.type_id, TypeId::Any | TypeId::AnyStruct));
    let is_widest = |field: &Field| results.iter().all(|other| get_return_cost(other, &field.into()).is_some());
    results.iter().find(|field| is_concrete(field) && is_widest(field)).cloned()
}

fn bind_overload(
    overload: &Function,
    overloads: &[Function],
    request: &ResolveRequest,
) -> Result<(Cost, Binding), TypeMismatch> {
    if overload.parameters.len() != request.arguments.len() {
        return Err(None);
    }
    let mut coercion = Coercion::for_arguments(request.case_sensitive);
    let pairs = overload.parameters.iter().zip(&request.arguments);
    let arguments = pairs.map(|(parameter, argument)| coercion.bind(parameter, argument)).collect::<Result<_, _>>()?;
    let result = coercion.bind_result(&overload.result);
    let return_cost = match &request.return_type {
        Some(declared) => get_return_cost(&result, declared)
            .ok_or_else(|| format!("its result does not widen to the declared return type, {declared}"))?,
        None => 0,
    };
    let format_types = |it: &Function| it.parameters.iter().map(Field::to_string).collect::<Vec<_>>().join(", ");
    let state_owner = StateOwner {
        name: overload.name.clone(),
        version: overload.state_version,
        parameter_types: format_types(overload),
        overload_parameter_types: overloads.iter().map(format_types).collect(),
    };
    let Function { index, kind, volatile, .. } = *overload;
    let name = request.name.clone();
    let binding = Binding { function_index: index, name, kind, volatile, arguments, result, state_owner };
    Ok(((return_cost, coercion.cost), binding))
}

/// `None` if `result` does not widen to `declared`.
fn get_return_cost(result: &Field, declared: &ArgumentType) -> Option<u32> {
    let ArgumentType { precision, scale, .. } = *declared;
    let target = Field { precision, scale, ..Field::new("", declared.type_id?, Vec::new()) };
    if result.children.is_empty() && declared.children.is_empty() {
        let mut coercion = Coercion::default();
        return coercion.bind(&target, &result.into()).ok().map(|_| coercion.cost);
    }
    if result.type_id != target.type_id || result.children.len() != declared.children.len() {
        return None;
    }
    // Spark matches fields by position, so a different name would label another field's values.
    let get_child_cost = |(child, declared): (&Field, &ArgumentType)| {
        get_return_cost(child, declared).filter(|_| child.name.to_lowercase() == declared.name.to_lowercase())
    };
    result.children.iter().zip(&declared.children).map(get_child_cost).sum()
}

fn create_mismatch_error(
    overloads: &[Function],
    request: &ResolveRequest,
    mismatches: impl Iterator<Item = TypeMismatch>,
) -> Error {
    let name = &request.name;
    let types: Vec<_> = request.arguments.iter().map(ArgumentType::to_string).collect();
    let mut message = format!("{name} cannot be called with ({}). Its signatures are:", types.join(", "));
    for (overload, mismatch) in overloads.iter().zip(mismatches) {
        message += &format!("\n  {name}{}", overload.signature);
        message.extend(mismatch.map(|reason| format!(", but {reason}")));
    }
    ErrorKind::InvalidArgument.with_message(message)
}
